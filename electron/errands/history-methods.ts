import { conversationOf } from '#shared/ipc/errands.ts';
import { failure, success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import { findRun, GONE } from './run-methods.ts';
import { titleOf } from './runs/stored-run.ts';
import type { WorkspaceErrands } from './workspace-errands.ts';

export function serveHistoryMethods({ ipc }: Pick<Platform, 'ipc'>, byWorkspace: Map<string, WorkspaceErrands>): void {
  ipc.handle('errands.conversation', ({ id }) => {
    const found = findRun(byWorkspace, id);
    const runs = found?.errands.journal.list(conversationOf(found.run)) ?? [];
    return runs.map((run) => run.id).reverse();
  });
  ipc.handle('errands.rename', ({ id, title: typed }) => {
    const found = findRun(byWorkspace, id);
    const title = titleOf(typed);
    if (!found) return GONE;
    if (!title) return failure('invalid', 'Write a name for the errand.');
    const { journal } = found.errands;
    // Every run takes the name, since the history's limit drops the first one first.
    const written = journal.list(conversationOf(found.run)).map((run) => journal.update(run.id, { title }, 'light'));
    return written.find(({ ok }) => !ok) ?? success();
  });
  ipc.handle('errands.delete', ({ id }) => {
    const found = findRun(byWorkspace, id);
    return found ? found.errands.erase(conversationOf(found.run)) : GONE;
  });
}
