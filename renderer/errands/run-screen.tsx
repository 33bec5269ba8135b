import { FolderOpen, RotateCcw, SearchX, Square } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useParams } from 'wouter';
import { Button, IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Page, Section } from '#renderer/ui/layout.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { runAgain, toastFailure } from './actions.ts';
import styles from './errands.module.css';
import { runActions } from './run-actions.ts';
import { RunActivity } from './run-activity.tsx';
import { RunFacts } from './run-facts.tsx';
import { DeliveryNotice, OutcomeNotices, WaitNotice } from './run-notices.tsx';
import { StatusBadge } from './run-status.tsx';
import { ReplyForm, RunThread } from './run-thread.tsx';
import { useRun } from './use-runs.ts';

/** An ended run counts as seen once it is on screen in a window that is not hidden. */
function useSeenMark({ id, status, seen }: Run): void {
  const isNews = isOver(status) && !seen;
  useEffect(() => {
    if (!isNews) return;
    const mark = (): void => void (document.hidden || call('errands.markSeen', { ids: [id] }));
    mark();
    document.addEventListener('visibilitychange', mark);
    return () => document.removeEventListener('visibilitychange', mark);
  }, [id, isNews]);
}

function Controls({ run }: { run: Run }): ReactNode {
  const { id } = run;
  const hasEnded = isOver(run.status);
  const press = useAction(() => toastFailure(hasEnded ? runAgain(run) : call('errands.stop', { id })));
  return (
    <>
      <StatusBadge run={run} />
      {run.access && (
        <IconButton icon={FolderOpen} label="Show the folder" onClick={() => call('errands.showFolderOf', { id })} />
      )}
      {/* Keyed, so that a second press meant for Stop cannot land on a Run again that has taken over the focus. */}
      <Button key={String(hasEnded)} icon={hasEnded ? RotateCcw : Square} busy={press.busy} onClick={() => press.run()}>
        {hasEnded ? 'Run again' : 'Stop'}
      </Button>
    </>
  );
}

function RunView({ run }: { run: Run }): ReactNode {
  useSeenMark(run);
  const hasEnded = isOver(run.status);
  const answerTitle = run.isQuestion ? 'The agent asks' : run.status === 'done' ? 'Answer' : 'Last words';
  return (
    <Page title={run.title} actions={<Controls run={run} />}>
      <RunFacts run={run} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className={styles.prompt} aria-label="Prompt" tabIndex={0}>
        {run.prompt}
      </section>
      <WaitNotice run={run} />
      <RunActivity run={run} />
      {run.answer && (
        <Section title={answerTitle} actions={<CopyButton text={run.answer} label="Copy the answer" />}>
          <Markdown text={run.answer} />
        </Section>
      )}
      <OutcomeNotices run={run} />
      <DeliveryNotice run={run} />
      <div className={styles.wrap}>
        {hasEnded && [...runActions].map(([name, Action]) => <Action key={name} run={run} />)}
      </div>
      {hasEnded && run.access && <ReplyForm run={run} />}
      <RunThread run={run} />
    </Page>
  );
}

export default function RunScreen(): ReactNode {
  const run = useRun(useParams().id ?? '');
  if (run) return <RunView key={run.id} run={run} />;
  return (
    <Page title="Errand">
      {run === undefined ? (
        <Loading />
      ) : (
        <EmptyState
          icon={SearchX}
          title="No such errand"
          action={<LinkButton href="/errands">Show all errands</LinkButton>}
        >
          It has left the history, or belongs to a workspace that is signed out.
        </EmptyState>
      )}
    </Page>
  );
}
