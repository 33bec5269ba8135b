import { ArrowLeft, FileDiff, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHashLocation } from 'wouter/use-hash-location';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button, IconButton, RetryButton } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { type ChangesScope, changesRoute } from '#shared/ipc/changes.ts';
import { runRoute } from '#shared/ipc/errands.ts';
import styles from './changes.module.css';
import { Notices } from './notices.tsx';
import { Review } from './review.tsx';
import { ShipButtons } from './ship/ship-buttons.tsx';
import { useChanges } from './use-changes.ts';
import { useUndo } from './use-undo.tsx';
import { WorktreeBar } from './worktree/worktree-bar.tsx';

function Changes({ scope }: { scope: ChangesScope }): ReactNode {
  const { conversation, id } = scope;
  const { value: view, error, isCurrent, retry } = useChanges(scope);
  const undo = useUndo(scope);
  const runIds = view?.runIds ?? [];
  const back = (): void => navigate(runRoute(id ?? runIds.at(-1) ?? conversation));
  const turns = runIds.map((value, index) => ({ value, label: `Turn ${index + 1}` }));

  function body(): ReactNode {
    if (error)
      return (
        <EmptyState icon={FileDiff} title="The changes cannot be read" action={<RetryButton onClick={retry} />}>
          {error}
        </EmptyState>
      );
    if (!view && !isCurrent) return <Loading />;
    if (!view)
      return (
        <EmptyState icon={FileDiff} title="No snapshot">
          Only a turn that may write on this computer has one.
        </EmptyState>
      );
    const isWhole = view.problems.length === 0 && !view.isRunning && view.uncovered.length === 0;
    return (
      <>
        <Notices view={view} undo={undo} />
        {view.files.length > 0 ? (
          <Review scope={scope} view={view} undo={undo} />
        ) : (
          <EmptyState icon={FileDiff} title={isWhole ? 'No file was changed' : 'No changed files to show'} />
        )}
      </>
    );
  }

  return (
    <Page
      fill
      title="Changes"
      leading={<IconButton small icon={ArrowLeft} label="Back to the errand" onClick={back} />}
      actions={
        view && (
          <>
            {turns.length > 1 && (
              <Select
                small
                aria-label="Turns shown"
                value={id ?? ''}
                options={[{ value: '', label: 'All turns' }, ...turns]}
                onChange={(runId) => navigate(changesRoute(conversation, runId), { replace: true })}
              />
            )}
            <Button
              small
              icon={Undo2}
              busy={undo.busy}
              disabled={!view.canUndo}
              onClick={() => undo.run({ done: 'The changes were undone.' })}
            >
              {id && turns.length > 1 ? 'Undo this turn' : 'Undo changes'}
            </Button>
            <ShipButtons {...scope} />
          </>
        )
      }
    >
      <div className={styles.notices}>
        <WorktreeBar {...scope} />
      </div>
      {body()}
      {undo.dialog}
    </Page>
  );
}

export default function ChangesScreen(): ReactNode {
  // The router's own parameters are only half decoded, and an asker may name a thread anything.
  const [, , conversation = '', runId] = useHashLocation()[0].split('/').map(decodeURIComponent);
  const scope = { workspaceId: useWorkspace().id, conversation, id: runId };
  return <Changes key={`${conversation}/${runId}`} scope={scope} />;
}
