import { ArrowUp, CircleStop } from 'lucide-react';
import { memo, type ReactNode, useRef, useState } from 'react';
import { PickFilesButton } from '#renderer/files/drop-zone.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Form, Textarea } from '#renderer/ui/fields.tsx';
import { Grow, Row } from '#renderer/ui/layout.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { clientFor } from '../data/client.ts';
import { changeDraft, useDraft } from '../data/drafts.ts';
import { sendToIrene } from '../data/send.ts';
import { moveInto, sessionFor } from './new-session.ts';
import styles from './session.module.css';
import { type TurnOptions, TurnOptionsButton } from './turn-options.tsx';
import { uploadFiles, useIsUploading } from './uploads.ts';

interface ComposerProps {
  /** A new session is made by its first message or upload. */
  session: SessionRef;
  isRunning: boolean;
  /** False while something else on the page needs the keyboard first. */
  autoFocus: boolean;
  /** Messages that take one click. */
  suggestions?: readonly string[];
  onSent?(): void;
}

export const Composer = memo(function Composer({
  session,
  isRunning,
  autoFocus,
  suggestions,
  onSent,
}: ComposerProps): ReactNode {
  const draft = useDraft(session);
  const [options, setOptions] = useState<TurnOptions>({});
  const field = useRef<HTMLTextAreaElement>(null);
  const isUploading = useIsUploading(session);

  const send = useAction(async (typed: string) => {
    const text = typed.trim();
    if (!text || isUploading) return;
    const target = await sessionFor(session);
    if (!target.ok) return target;
    const sent = await sendToIrene({ ...target.value, ...options, text });
    if (moveInto(session, target.value) && !sent.ok) toast(sent.error, { error: true });
    if (sent.ok) {
      // The draft is kept until now, and what was typed meanwhile is kept still.
      changeDraft(target.value, (now) => (now.startsWith(typed) ? now.slice(typed.length) : now));
      setOptions({});
      onSent?.();
    }
    return sent;
  });

  const stop = useAction(() => {
    field.current?.focus();
    return clientFor(session.agentId).stop(session.sessionId);
  });

  const failed = send.failed ?? (isRunning ? stop.failed : undefined);
  return (
    <div className={styles.dock}>
      {failed && <Notice tone="danger">{failed.error}</Notice>}
      <Form className={styles.composer} onSubmit={() => send.run(draft)}>
        <Textarea
          ref={field}
          bare
          autoFocus={autoFocus}
          data-autofocus
          submitOn="enter"
          aria-label="Message"
          placeholder={isRunning ? 'Add to the running turn…' : 'Ask for something…'}
          value={draft}
          onChange={({ target }) => changeDraft(session, () => target.value)}
        />
        <Row>
          <PickFilesButton onFiles={(files) => uploadFiles(session, files)} />
          {isUploading && <Spinner />}
          {!isRunning && <TurnOptionsButton agentId={session.agentId} options={options} onChange={setOptions} />}
          <Grow />
          {isRunning && (
            <Button small icon={CircleStop} busy={stop.busy} onClick={stop.run}>
              Stop
            </Button>
          )}
          <Button
            small
            type="submit"
            variant="primary"
            icon={ArrowUp}
            busy={send.busy}
            disabled={!draft.trim() || isUploading}
          >
            {isRunning ? 'Nudge' : 'Send'}
          </Button>
        </Row>
      </Form>
      {suggestions && (
        <Row className={styles.suggestions}>
          {suggestions.map((text) => (
            <Button key={text} small onClick={() => send.run(text)}>
              {text}
            </Button>
          ))}
        </Row>
      )}
    </div>
  );
});
