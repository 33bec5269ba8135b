import { FolderOpen, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { DropZone, PickFilesButton } from '#renderer/files/drop-zone.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox, Field, Form, Input, Select } from '#renderer/ui/fields.tsx';
import { MOD } from '#renderer/ui/keyboard.ts';
import { Actions, Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Kbd, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run, RunOrigin } from '#shared/ipc/errands.ts';
import { failure } from '#shared/result.ts';
import type { ErrandRequest } from '#shared/worklyn/errand.ts';
import { AttachmentList, useAttachments } from './compose/attachments.tsx';
import { CompletingTextarea } from './compose/completing-textarea.tsx';
import { completerFor } from './compose/completions.ts';
import { ModelPicker } from './compose/model-picker.tsx';
import { ComputerNotice } from './computer-notice.tsx';
import styles from './errands.module.css';
import { FolderPicker } from './folder-picker.tsx';
import { checkPrompt } from './prompt.ts';
import { formChoices } from './run-actions.ts';
import { type ErrandChoices, keyOf, useErrandChoices } from './use-errand-choices.ts';
import type { TargetAgent } from './use-targets.ts';
import { READ_ONLY_HINT } from './wording.ts';

const THINKING_OPTIONS = [
  { value: '', label: 'Default' },
  { value: 'low', label: 'Low' },
  { value: 'medium', label: 'Medium' },
  { value: 'high', label: 'High' },
] as const;

function agentOption({ id, label, installed, signedIn }: TargetAgent): {
  value: string;
  label: string;
  disabled: boolean;
} {
  const note = installed === false ? ' (not installed)' : signedIn === false ? ' (signed out)' : '';
  return { value: id, label: label + note, disabled: installed === false };
}

function ChoiceFields({ targets, target, agent, model, thinking, choose }: ErrandChoices): ReactNode {
  const models =
    agent?.models ??
    agent?.providers?.flatMap(({ id: provider, models = [] }) =>
      models.flatMap(({ id, label }) =>
        id ? { id: target.place === 'cloud' ? `${provider}/${id}` : id, label: label ?? id } : [],
      ),
    );
  const targetOptions = targets.map((each) => ({
    value: keyOf(each),
    label: each.unavailable ? `${each.label} (${each.unavailable})` : each.label,
    disabled: Boolean(each.unavailable),
  }));
  const agentOptions = [...(agent ? [] : [{ value: '', label: 'None found' }]), ...target.agents.map(agentOption)];
  return (
    <div className={styles.choices}>
      <Field label="Run on">
        <Select value={keyOf(target)} options={targetOptions} onChange={(key) => choose({ target: key })} />
      </Field>
      <Field label="Agent">
        <Select value={agent?.id ?? ''} options={agentOptions} onChange={(id) => choose({ agent: id })} />
      </Field>
      {agent?.id !== BUILT_IN_AGENT.id && (
        <Field label="Model">
          <ModelPicker model={model} models={models} onChange={(next) => choose({ model: next })} />
        </Field>
      )}
      {target.place === 'cloud' && (
        <Field label="Thinking">
          <Select value={thinking} options={THINKING_OPTIONS} onChange={(level) => choose({ thinking: level })} />
        </Field>
      )}
    </div>
  );
}

function requestOf(prompt: string, { target, agent, model, thinking, folder }: ErrandChoices): ErrandRequest {
  const common = { prompt, agent: agent?.id, model: model.trim() || undefined };
  return target.place === 'cloud'
    ? { ...common, where: 'cloud', thinking: thinking || undefined }
    : { ...common, where: 'local', device: target.device, folder };
}

interface ErrandFormProps {
  /** In place of the start of the prompt. */
  title?: string;
  /** A run to take the choices from, and whose conversation goes on. */
  like?: Run;
  prompt: string;
  autoFocus?: boolean;
  /** Stored with the run, and shown on it as a link. */
  origin?: RunOrigin;
  onPromptChange(prompt: string): void;
  onStarted(run: Run): void;
}

/** Starts an errand in the workspace on screen, or in that of `like`. It works on a page or in a dialog. */
export function ErrandForm(props: ErrandFormProps): ReactNode {
  const { like, title = like?.title, prompt, autoFocus = true, origin, onPromptChange, onStarted } = props;
  const shown = useWorkspace();
  const workspace = useMain('workspaces').all.find(({ id }) => id === like?.workspaceId) ?? shown;
  const choices = useErrandChoices(workspace, like);
  const { target, agent, folder, isReadOnly, inWorktree, choose } = choices;
  const isHere = target.place === 'here';
  const attachments = useAttachments(like?.id ?? JSON.stringify([workspace.id, origin]));
  const [isPicking, setPicking] = useState(false);

  const start = useAction(async () => {
    const checked = checkPrompt(prompt);
    if (!checked.ok) return checked;
    if (target.place !== 'cloud' && !folder.trim()) return failure('invalid', 'Choose the folder to work in.');
    const request = requestOf(checked.value, choices);
    const { files } = attachments;
    const extras = {
      title,
      origin,
      replyTo: like?.id,
      isReadOnly: isReadOnly || undefined,
      inWorktree,
      files: files.length > 0 ? files : undefined,
    };
    const started = await call('errands.start', { workspaceId: workspace.id, request, ...extras });
    if (!started.ok) return started;
    attachments.remove(files);
    onStarted(started.value);
    return started;
  });

  return (
    <DropZone onFiles={attachments.add}>
      <Form onSubmit={start.run}>
        {isHere && <ComputerNotice workspaceId={workspace.id} />}
        <Field label="Prompt">
          <CompletingTextarea
            opens="down"
            complete={isHere && agent && folder.trim() ? completerFor(agent.id, folder) : undefined}
            autoFocus={autoFocus}
            data-autofocus
            className={styles.promptField}
            placeholder={`What should the agent do?${isHere ? ' Type / for commands and @ for files.' : ''}`}
            submitOn="mod-enter"
            readOnly={start.busy}
            value={prompt}
            onChange={(event) => onPromptChange(event.target.value)}
          />
        </Field>
        <AttachmentList {...attachments} />
        <ChoiceFields {...choices} />
        {target.device && (
          <Field label="Folder">
            <Row>
              <Input
                value={folder}
                placeholder="~/Projects/site"
                spellCheck={false}
                onChange={(event) => choose({ folder: event.target.value })}
              />
              <Button icon={FolderOpen} onClick={() => setPicking(true)}>
                Browse…
              </Button>
            </Row>
          </Field>
        )}
        {isHere && !like?.access && [...formChoices].map(([name, Choice]) => <Choice key={name} {...choices} />)}
        {(isHere || isReadOnly) && (
          <Checkbox
            label="Read only"
            hint={READ_ONLY_HINT}
            checked={isReadOnly}
            onChange={(checked) => choose({ isReadOnly: checked })}
          />
        )}
        {isHere && !agent && (
          <Notice>
            No coding agent is installed here. <Link href="/computer">See how to install one</Link>.
          </Notice>
        )}
        {start.failed && <Notice tone="danger">{start.failed.error}</Notice>}
        <Actions>
          {isHere && <PickFilesButton onFiles={attachments.add} />}
          <Grow />
          <Muted>
            <Kbd>{MOD}</Kbd> <Kbd>Enter</Kbd>
          </Muted>
          <Button type="submit" variant="primary" icon={Play} busy={start.busy}>
            Start errand
          </Button>
        </Actions>
        {isPicking && target.device && (
          <FolderPicker
            workspaceId={workspace.id}
            device={target.device}
            home={target.home ?? ''}
            onChoose={(path) => choose({ folder: path })}
            onClose={() => setPicking(false)}
          />
        )}
      </Form>
    </DropZone>
  );
}
