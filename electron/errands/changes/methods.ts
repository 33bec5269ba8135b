import { countLines } from '#shared/ipc/changes.ts';
import { failure, success } from '#shared/result.ts';
import { inheritable } from '../../agents/environment.ts';
import type { Platform } from '../../services.ts';
import type { Changes } from './changes.ts';
import { recordsInScope } from './records.ts';

export function serveChanges({ ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>, changes: Changes): void {
  const { records, space } = changes;
  changes.subscribe((conversation) => ipc.emit('changes.changed', { conversation }));
  ipc.handle('changes.view', changes.view);
  ipc.handle('changes.summary', async (scope) => {
    const view = await changes.view(scope);
    if (!view) return undefined;
    return {
      fileCount: view.files.length,
      lines: countLines(view.files),
      movesBranch: view.repositoryNotes.length > 0,
      hasGaps: view.problems.length > 0 || view.uncovered.some(({ isTouched }) => isTouched),
      isUndone: view.lastUndo !== undefined && !view.canUndo,
    };
  });
  ipc.handle('changes.read', async ({ oids, ...scope }) => {
    const read = await changes.read(scope, oids);
    return read.ok ? success(read.value.map((bytes) => new Uint8Array(bytes))) : read;
  });
  ipc.handle('changes.undo', changes.undo);
  ipc.handle('changes.open', async ({ path, ...scope }) => {
    const folder = recordsInScope(records.inConversation(scope), scope.id)[0]?.folder;
    if (!folder) return failure('notFound', 'These changes are no longer in the history.');
    const { openInEditor } = await import('./editor.ts');
    return openInEditor({ folder, path, env: inheritable(process.env) }, desktop.showInFileManager);
  });
  ipc.handle('changes.seen', ({ workspaceId, conversation }) =>
    records
      .database()
      .all<{ mark: string }>(
        'SELECT mark FROM seen WHERE workspace = ? AND conversation = ?',
        workspaceId,
        conversation,
      )
      .map(({ mark }) => mark),
  );
  ipc.handle('changes.markSeen', ({ workspaceId, conversation, mark, isSeen }) => {
    const statement = isSeen
      ? 'INSERT OR IGNORE INTO seen VALUES (?, ?, ?)'
      : 'DELETE FROM seen WHERE workspace = ? AND conversation = ? AND mark = ?';
    const database = records.database();
    database.transaction(() => database.run(statement, workspaceId, conversation, mark), 'light');
  });
  ipc.handle('changes.space', () => ({ gigabytes: space.gigabytes(), usedBytes: space.usedBytes() }));
  ipc.handle('changes.setSpace', ({ gigabytes }) => {
    space.setGigabytes(gigabytes);
    return space.trim();
  });
}
