import { Eye } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { changeDraft, useDrafts } from '#renderer/app/use-draft.ts';
import { Composer } from '#renderer/conversation/composer.tsx';
import { PickFilesButton } from '#renderer/files/drop-zone.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import type { Result } from '#shared/result.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { errandLike } from '../actions.ts';
import { AttachmentList, type Attachments } from '../compose/attachments.tsx';
import { CompletingTextarea } from '../compose/completing-textarea.tsx';
import { completerFor } from '../compose/completions.ts';
import { ModelPicker } from '../compose/model-picker.tsx';
import type { Conversation } from '../conversations.ts';
import { checkPrompt } from '../prompt.ts';
import { READ_ONLY_HINT } from '../wording.ts';
import styles from './page.module.css';

/** Version 0.1.0 kept a draft for each run, so one of those is taken up if there is any. */
function draftKeyOf({ id, runs, current }: Conversation): string {
  const keyOf = (owner: string): string => `${current.workspaceId}:${owner}/reply`;
  return runs.map((run) => keyOf(run.id)).findLast((key) => useDrafts.getState()[key]) ?? keyOf(id);
}

interface ReplyComposerProps {
  conversation: Conversation<Run>;
  attachments: Attachments;
  onSent(): void;
}

export function ReplyComposer({ conversation, attachments, onSent }: ReplyComposerProps): ReactNode {
  const { title, current, queued } = conversation;
  const [draftKey] = useState(() => draftKeyOf(conversation));
  const draft = useDrafts((drafts) => drafts[draftKey] ?? '');
  // Each is as in the last turn until it is changed, so that a remark on a plan does not set the plan going.
  const [chosen, setChosen] = useState<{ model?: string; isReadOnly?: boolean }>({});
  const last = queued.at(-1) ?? current;
  const { model = last.model ?? '', isReadOnly = last.isReadOnly ?? false } = chosen;
  const models = useMain('computer').discovery.agents.find(({ id }) => id === current.agent)?.models;
  const isUnderWay = !isOver(current.status);
  // A running turn keeps its model and its access, and a message must not overtake those that are queued.
  const canSteer =
    current.status === 'running' &&
    !current.isStopping &&
    queued.length === 0 &&
    model.trim() === (current.model ?? '') &&
    isReadOnly === Boolean(current.isReadOnly);

  async function deliver(text: string): Promise<Result<unknown>> {
    const files = attachments.files.length > 0 ? attachments.files : undefined;
    // A command runs only at the start of a turn.
    if (canSteer && !/^\/[^\s/]+(\s|$)/.test(text)) {
      const steered = await call('errands.steer', { id: current.id, text, files });
      if (!steered.ok || steered.value) return steered;
    }
    const reply = errandLike(
      { ...current, model: model.trim() || undefined, isReadOnly: isReadOnly || undefined },
      text,
    );
    return call('errands.start', { ...reply, title, files, replyTo: current.id });
  }

  async function send(typed: string): Promise<Result<unknown>> {
    const prompt = checkPrompt(typed);
    const sent = prompt.ok ? await deliver(prompt.value) : prompt;
    if (!sent.ok) return sent;
    // What was typed or attached meanwhile stays.
    changeDraft(draftKey, (now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
    attachments.remove(attachments.files);
    onSent();
    return sent;
  }

  const complete = completerFor(current.agent, current.folder ?? '');
  const hint = canSteer ? 'Steer the agent, or queue a reply…' : 'Queue a reply…';
  return (
    <Composer
      autoFocus
      draft={draft}
      onDraft={(text) => changeDraft(draftKey, () => text)}
      onSend={send}
      onStop={isUnderWay ? () => call('errands.stop', { id: current.id }) : undefined}
      isStopping={current.isStopping}
      sendLabel={isUnderWay && !canSteer ? 'Queue' : 'Send'}
      placeholder={isUnderWay ? hint : 'Reply, with / for commands and @ for files'}
      renderField={(field) => <CompletingTextarea {...field} opens="up" complete={complete} />}
      attachments={<AttachmentList {...attachments} />}
    >
      <PickFilesButton onFiles={attachments.add} />
      <Button
        small
        repeats
        variant="ghost"
        icon={Eye}
        className={styles.toggle}
        title={READ_ONLY_HINT}
        aria-pressed={isReadOnly}
        onClick={() => setChosen({ ...chosen, isReadOnly: !isReadOnly })}
      >
        Read only
      </Button>
      {current.agent !== BUILT_IN_AGENT.id && (
        <ModelPicker small model={model} models={models} onChange={(next) => setChosen({ ...chosen, model: next })} />
      )}
    </Composer>
  );
}
