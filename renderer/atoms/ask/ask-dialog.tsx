import type { ReactNode } from 'react';
import { useDraft } from '#renderer/app/use-draft.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Form, Textarea } from '#renderer/ui/fields.tsx';
import { Actions, Grow, Muted } from '#renderer/ui/layout.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import type { CallFailure } from '#shared/http/call.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { inWords } from '../model/title.ts';
import styles from './ask.module.css';
import { useChat } from './use-chat.ts';

const PAYMENT_REQUIRED = 402;

function ChatFailure({ failed }: { failed: CallFailure }): ReactNode {
  const { kind } = useWorkspace();
  if (failed.status !== PAYMENT_REQUIRED) return <Notice tone="danger">{failed.error}</Notice>;
  const reason =
    kind === 'local' ? 'The local workspace has no model of its own.' : 'This account is not on that plan.';
  return (
    <Notice tone="warning">
      Asking uses the models of Worklyn’s pro plan. {reason} You can hand a task or a note to an agent instead, which
      needs no plan.
    </Notice>
  );
}

export function AskDialog({ atom, onClose }: { atom: Atom; onClose(): void }): ReactNode {
  const { messages, isAnswering, failed, ask, stop } = useChat(atom);
  const [text, setText, putBack] = useDraft(`${atom.id}/question`);

  async function submit(): Promise<void> {
    const question = text.trim();
    if (!question || isAnswering) return;
    setText('');
    if (!(await ask(question))) putBack(question);
  }

  return (
    <Dialog wide title={`Ask about this ${inWords(atom.type).toLowerCase()}`} onClose={onClose}>
      {messages.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div role="log" aria-label="Answers" aria-busy={isAnswering} className={styles.scroller} tabIndex={0}>
          <div>
            {messages.map(({ role, content }, position) => (
              <div key={position} className={styles[role]}>
                {role === 'user' ? content : <Markdown text={content} />}
              </div>
            ))}
            {isAnswering && <Spinner />}
          </div>
        </div>
      )}
      {failed && <ChatFailure failed={failed} />}
      <Form onSubmit={submit}>
        <Textarea
          data-autofocus
          submitOn="enter"
          aria-label="Question"
          placeholder="What is left to do?"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Actions>
          <Grow>
            <Muted>Its text, its thread and the titles of what it holds go to the server’s model.</Muted>
          </Grow>
          {isAnswering && <Button onClick={stop}>Stop</Button>}
          <Button type="submit" variant="primary" disabled={isAnswering || !text.trim()}>
            Ask
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
