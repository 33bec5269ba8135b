import { attempt, sortBy } from 'es-toolkit';
import { Send, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useDraft } from '#renderer/app/use-draft.ts';
import { errandLike } from '#renderer/errands/actions.ts';
import { checkPrompt } from '#renderer/errands/prompt.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Textarea } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { runRoute } from '#shared/ipc/errands.ts';
import { failure, type Result } from '#shared/result.ts';
import styles from './changes.module.css';
import type { LinePlace } from './text-diff.tsx';

const MAX_QUOTE_CHARACTERS = 200;
const DRAFT_VERSION = 1;

type Comment = LinePlace & { path: string; text: string };
const placeOf = ({ path, line, side }: Omit<Comment, 'text'>): string =>
  `${path}:${line}${side === 'before' ? ' (before your change)' : ''}`;

export interface Comments {
  all: Comment[];
  /** The one that has just been asked for, which takes the focus. */
  latest?: { place: string };
  set(all: Comment[]): void;
  start(place: Omit<Comment, 'text'>): void;
}

/** They are a draft until they are sent, so they outlive the screen and a restart. */
export function useComments(conversation: string): Comments {
  const [draft, setDraft] = useDraft(`${conversation}/comments`);
  const [latest, setLatest] = useState<Comments['latest']>();
  const all: Comment[] = attempt(() => JSON.parse(draft).comments)[1] ?? [];
  const set = (comments: Comment[]): void =>
    setDraft(comments.length > 0 ? JSON.stringify({ version: DRAFT_VERSION, comments }) : '');
  return {
    ...{ all, latest, set },
    start(place) {
      setLatest({ place: placeOf(place) });
      if (all.some((comment) => placeOf(comment) === placeOf(place))) return;
      const quote = place.quote.trim().slice(0, MAX_QUOTE_CHARACTERS);
      set([...all.filter(({ text }) => text.trim()), { ...place, quote, text: '' }]);
    },
  };
}

async function sendAsReply(runId: string, comments: Comment[]): Promise<Result<{ id: string }>> {
  const parts = sortBy(comments, ['path', 'line']).map(
    (each) => `${placeOf(each)}\n> ${each.quote}\n\n${each.text.trim()}`,
  );
  const prompt = checkPrompt(['My comments on your changes:', ...parts].join('\n\n'));
  if (!prompt.ok) return prompt;
  const [latest = runId] = (await call('errands.conversation', { id: runId })).slice(-1);
  const run = await call('errands.get', { id: latest });
  if (!run) return failure('notFound', 'That errand is no longer in the history.');
  return call('errands.start', { ...errandLike(run, prompt.value), title: run.title, replyTo: run.id });
}

/** `runId` is any turn of the conversation. */
export function CommentPanel({ comments, runId }: { comments: Comments; runId: string }): ReactNode {
  const { all, latest, set } = comments;
  const written = all.filter(({ text }) => text.trim());
  const send = useAction(async () => {
    const sent = await sendAsReply(runId, written);
    if (!sent.ok) return sent;
    set([]);
    return navigate(runRoute(sent.value.id));
  });
  if (all.length === 0) return null;
  return (
    <section className={styles.comments} aria-label="Comments">
      <ul>
        {all.map((comment) => (
          <li key={placeOf(comment)}>
            <Row>
              <span className={styles.name}>
                <strong>{placeOf(comment)}</strong> <code>{comment.quote}</code>
              </span>
              <IconButton
                small
                icon={X}
                label="Remove comment"
                onClick={() => set(all.filter((each) => each !== comment))}
              />
            </Row>
            <Textarea
              rows={1}
              autoFocus={latest?.place === placeOf(comment)}
              aria-label={`Comment on ${placeOf(comment)}`}
              value={comment.text}
              onChange={({ target }) =>
                set(all.map((each) => (each === comment ? { ...each, text: target.value } : each)))
              }
              onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
            />
          </li>
        ))}
      </ul>
      {send.failed && <Notice tone="danger">{send.failed.error}</Notice>}
      <Row>
        <Grow>
          <Muted>They go to the agent as one reply.</Muted>
        </Grow>
        <Button small variant="primary" icon={Send} busy={send.busy} disabled={written.length === 0} onClick={send.run}>
          Send {plural(written.length, 'comment')}
        </Button>
      </Row>
    </section>
  );
}
