import { memo, type ReactNode, useState } from 'react';
import { Composer } from '#renderer/conversation/composer.tsx';
import { PickFilesButton } from '#renderer/files/drop-zone.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { call } from '#shared/ipc/client.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import type { Result } from '#shared/result.ts';
import { changeSessionDraft, useSessionDraft } from '../data/drafts.ts';
import { sendToIrene } from '../data/send.ts';
import { moveInto, sessionFor } from './new-session.ts';
import { type TurnOptions, TurnOptionsButton } from './turn-options.tsx';
import { uploadFiles, useIsUploading } from './uploads.ts';

interface IreneComposerProps {
  /** A new session is made by its first message or upload. */
  session: SessionRef;
  isRunning: boolean;
  /** False while something else on the page needs the keyboard first. */
  autoFocus: boolean;
  /** Messages that take one click. */
  suggestions?: readonly string[];
  onSent?(): void;
}

export const IreneComposer = memo(function IreneComposer({
  session,
  isRunning,
  autoFocus,
  suggestions,
  onSent,
}: IreneComposerProps): ReactNode {
  const draft = useSessionDraft(session);
  const [options, setOptions] = useState<TurnOptions>({});
  const isUploading = useIsUploading(session);

  async function send(typed: string): Promise<Result<unknown>> {
    const target = await sessionFor(session);
    if (!target.ok) return target;
    const sent = await sendToIrene({ ...target.value, ...options, text: typed.trim() });
    if (moveInto(session, target.value) && !sent.ok) toast(sent.error, { error: true });
    if (sent.ok) {
      // The draft is kept until now, and what was typed meanwhile is kept still.
      changeSessionDraft(target.value, (now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
      setOptions({});
      onSent?.();
    }
    return sent;
  }

  return (
    <Composer
      draft={draft}
      onDraft={(text) => changeSessionDraft(session, () => text)}
      onSend={send}
      onStop={isRunning ? () => call('irene.stop', session) : undefined}
      sendLabel={isRunning ? 'Nudge' : 'Send'}
      placeholder={isRunning ? 'Add to the running turn…' : 'Ask for something…'}
      isBlocked={isUploading}
      autoFocus={autoFocus}
      suggestions={suggestions}
    >
      <PickFilesButton onFiles={(files) => uploadFiles(session, files)} />
      {isUploading && <Spinner />}
      {!isRunning && <TurnOptionsButton agentId={session.agentId} options={options} onChange={setOptions} />}
    </Composer>
  );
});
