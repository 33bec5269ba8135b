import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { formatBytes, formatWhen } from '#renderer/ui/format.ts';
import { Notice } from '#renderer/ui/states.tsx';
import { type ChangesView, MAX_FILE_BYTES, type Uncovered } from '#shared/ipc/changes.ts';
import styles from './changes.module.css';
import type { Undo } from './use-undo.tsx';

const REASONS: Record<Uncovered['reason'], string> = {
  ignored: 'ignored',
  large: `over ${formatBytes(MAX_FILE_BYTES)}`,
  notKept: 'could not be stored',
  repository: 'a repository’s own data',
};
const listOf = (all: Uncovered[]): string => all.map(({ path, reason }) => `${path} (${REASONS[reason]})`).join(', ');

/** What happened beside the files, and all that the snapshots leave out. */
export function Notices({ view, undo }: { view: ChangesView; undo: Undo }): ReactNode {
  const { problems, isRunning, repositoryNotes, uncovered, lastUndo } = view;
  const touched = uncovered.filter(({ isTouched }) => isTouched);
  const others = uncovered.filter(({ isTouched }) => !isTouched);
  const redo = lastUndo && (
    <Button small busy={undo.busy} onClick={() => undo.run({ id: lastUndo.id, done: 'The changes are back.' })}>
      Bring back
    </Button>
  );
  return (
    <div className={styles.notices}>
      {isRunning && <Notice>A turn is still running. Its changes appear here when it ends.</Notice>}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      {touched.length > 0 && (
        <Notice tone="warning">Also changed, and cannot be shown or undone: {listOf(touched)}.</Notice>
      )}
      {repositoryNotes.length > 0 && <Notice>{repositoryNotes.join(' · ')}</Notice>}
      {lastUndo && (
        <Notice tone="accent" action={redo}>
          You undid changes here ({formatWhen(lastUndo.at)}).
        </Notice>
      )}
      {others.length > 0 && (
        <details>
          <summary>
            Not covered: {listOf(others.slice(0, 3))}
            {others.length > 3 && ' and more'}
          </summary>
          A change to these, or inside them, may not be listed and cannot be undone: {listOf(others)}.
        </details>
      )}
    </div>
  );
}
