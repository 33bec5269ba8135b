import { ArrowUp, CircleStop } from 'lucide-react';
import { type ComponentProps, type ReactNode, useRef } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Form, Textarea } from '#renderer/ui/fields.tsx';
import { Grow, Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import styles from './composer.module.css';

interface ComposerProps {
  draft: string;
  onDraft(text: string): void;
  /** Gets the text as typed, and clears the draft itself once the message is taken. A `Failure` is shown. */
  onSend(typed: string): Promise<unknown>;
  /** Given while a turn runs. */
  onStop?(): Promise<unknown>;
  isStopping?: boolean;
  sendLabel: string;
  placeholder: string;
  /** Nothing can be sent for now, as during an upload. */
  isBlocked?: boolean;
  autoFocus: boolean;
  /** Messages that take one click. */
  suggestions?: readonly string[];
  /** In place of a plain `Textarea`. */
  renderField?(props: ComponentProps<typeof Textarea>): ReactNode;
  /** What goes with the message, shown above the field. */
  attachments?: ReactNode;
  /** Controls under the field. */
  children?: ReactNode;
}

export function Composer(props: ComposerProps): ReactNode {
  const { draft, onDraft, onSend, onStop, sendLabel, placeholder, isBlocked, autoFocus, suggestions, children } = props;
  const { isStopping, attachments, renderField = (given) => <Textarea {...given} /> } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const send = useAction(async (typed: string) => (typed.trim() && !isBlocked ? onSend(typed) : undefined));
  const stop = useAction(async () => {
    field.current?.focus();
    return onStop?.();
  });

  const failed = send.failed ?? (onStop && stop.failed);
  return (
    <div className={styles.dock}>
      {failed && <Notice tone="danger">{failed.error}</Notice>}
      <Form className={styles.composer} onSubmit={() => send.run(draft)}>
        {attachments}
        {renderField({
          ref: field,
          bare: true,
          autoFocus,
          submitOn: 'enter',
          'aria-label': 'Message',
          placeholder,
          value: draft,
          onChange: ({ target }) => onDraft(target.value),
          ...{ 'data-autofocus': true },
        })}
        <Row className={styles.controls}>
          {children}
          <Grow />
          {onStop && (
            <Button small icon={CircleStop} busy={stop.busy || isStopping} onClick={stop.run}>
              {isStopping ? 'Stopping…' : 'Stop'}
            </Button>
          )}
          <Button
            small
            type="submit"
            variant="primary"
            icon={ArrowUp}
            busy={send.busy}
            disabled={!draft.trim() || isBlocked}
          >
            {sendLabel}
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
}

/** Holds notices just above the composer, at its width. It takes no room while it is empty. */
export function ComposerNotices({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.notices}>{children}</div>;
}
