import { success } from '#shared/result.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { toPending } from './item.ts';
import { openOutboxStore } from './store.ts';

/** An export includes pending edits. An instance that runs only to export reads them, and changes and sends nothing. */
export function startOutboxForExport({
  platform: { ipc },
  workspaces,
}: {
  platform: Pick<Platform, 'ipc'>;
  workspaces: Pick<Workspaces, 'each'>;
}): void {
  const storeOf = perWorkspace(workspaces, ({ folder }) => openOutboxStore(folder));
  ipc.handle('outbox.pending', ({ workspaceId }) => ({
    revision: 0,
    edits: [...storeOf(workspaceId).queue.items.values().flatMap(toPending)],
  }));
  ipc.handle('outbox.release', () => success());
}
