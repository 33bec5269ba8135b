import { randomUUID } from 'node:crypto';
import { success } from '#shared/result.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { enqueueOnce } from './enqueue.ts';
import { toPending } from './item.ts';
import type { OutboxApi } from './start.ts';
import { openOutboxStore } from './store.ts';

/**
 * An export includes pending edits. An instance that runs only to export reads them, and sends nothing. It queues only
 * what a recovered local workspace lacks, so that the export has that too.
 */
export function startOutboxForExport({
  platform: { ipc },
  workspaces,
}: {
  platform: Pick<Platform, 'ipc'>;
  workspaces: Pick<Workspaces, 'each'>;
}): OutboxApi {
  let revision = 0;
  const storeOf = perWorkspace(workspaces, ({ id: workspaceId, folder }) => {
    const store = openOutboxStore(folder);
    store.queue.onChange(({ put, removed }) => {
      const removedKeys = removed.map(({ key }) => key);
      ipc.emit('outbox.changed', { workspaceId, revision: ++revision, put: put.flatMap(toPending), removedKeys });
    });
    return store;
  });
  ipc.handle('outbox.pending', ({ workspaceId }) => ({
    revision,
    edits: [...storeOf(workspaceId).queue.items.values().flatMap(toPending)],
  }));
  ipc.handle('outbox.release', () => success());
  return {
    queueOnce(workspaceId, key, edits) {
      const store = storeOf(workspaceId);
      const group = { key, edits: edits.map((edit) => ({ ...edit, key: randomUUID() })) };
      store.queue.write((writer) => enqueueOnce(store, writer, [group]));
      return success();
    },
  };
}
