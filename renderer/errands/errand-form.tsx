import { FolderOpen, Play } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { Link } from 'wouter';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Field, Form, Input, Select, Textarea } from '#renderer/ui/fields.tsx';
import { MOD } from '#renderer/ui/keyboard.ts';
import { Actions, Muted, Row } from '#renderer/ui/layout.tsx';
import { Kbd, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run, RunOrigin } from '#shared/ipc/errands.ts';
import { failure } from '#shared/result.ts';
import type { ErrandRequest } from '#shared/worklyn/errand.ts';
import { ComputerNotice } from './computer-notice.tsx';
import styles from './errands.module.css';
import { FolderPicker } from './folder-picker.tsx';
import { checkPrompt } from './prompt.ts';
import { type ErrandChoices, keyOf, useErrandChoices } from './use-errand-choices.ts';
import type { TargetAgent } from './use-targets.ts';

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
  const modelsId = useId();
  const models = agent?.providers?.flatMap(({ id: provider, models = [] }) =>
    models.map(({ id, label }) => ({ name: target.place === 'cloud' ? `${provider}/${id}` : id, label })),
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
          <Input
            value={model}
            list={modelsId}
            placeholder="The agent’s default"
            spellCheck={false}
            onChange={(event) => choose({ model: event.target.value })}
          />
          <datalist id={modelsId}>
            {models?.map(({ name, label }) => (
              <option key={name} value={name} label={label} />
            ))}
          </datalist>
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
  prompt: string;
  autoFocus?: boolean;
  /** Stored with the run, and shown on it as a link. */
  origin?: RunOrigin;
  onPromptChange(prompt: string): void;
  onStarted(run: Run): void;
}

/** Starts an errand in the workspace on screen. It works on a page or in a dialog. */
export function ErrandForm({
  prompt,
  autoFocus = true,
  origin,
  onPromptChange,
  onStarted,
}: ErrandFormProps): ReactNode {
  const workspace = useWorkspace();
  const choices = useErrandChoices(workspace);
  const { target, agent, folder, choose } = choices;
  const [isPicking, setPicking] = useState(false);

  const start = useAction(async () => {
    const checked = checkPrompt(prompt);
    if (!checked.ok) return checked;
    if (target.place !== 'cloud' && !folder.trim()) return failure('invalid', 'Choose the folder to work in.');
    const request = requestOf(checked.value, choices);
    const started = await call('errands.start', { workspaceId: workspace.id, request, origin });
    if (started.ok) onStarted(started.value);
    return started;
  });

  return (
    <Form onSubmit={start.run}>
      {target.place === 'here' && <ComputerNotice workspaceId={workspace.id} />}
      <Field label="Prompt">
        <Textarea
          autoFocus={autoFocus}
          data-autofocus
          className={styles.promptField}
          placeholder="What should the agent do?"
          submitOn="mod-enter"
          readOnly={start.busy}
          value={prompt}
          onChange={(event) => onPromptChange(event.target.value)}
        />
      </Field>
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
      {target.place === 'here' && !agent && (
        <Notice>
          No coding agent is installed here. <Link href="/computer">See how to install one</Link>.
        </Notice>
      )}
      {start.failed && <Notice tone="danger">{start.failed.error}</Notice>}
      <Actions>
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
  );
}
