import type { Replica } from './api.ts';
import { connectReplica } from './client.ts';
import { storageNameOf } from './names.ts';

const opened = new Map<string, { replica: Replica; closing: AbortController }>();

/** Starts a workspace's replica, or gives the one that runs. Its calls wait until the store is open. */
export function openReplica(workspaceId: string): Replica {
  let entry = opened.get(workspaceId);
  if (!entry) {
    const closing = new AbortController();
    entry = { replica: connectReplica(workspaceId, closing.signal), closing };
    opened.set(workspaceId, entry);
  }
  return entry.replica;
}

export function closeReplica(workspaceId: string): void {
  opened.get(workspaceId)?.closing.abort();
  opened.delete(workspaceId);
}

/** Deletes the offline copy and its search index. */
export async function eraseReplica(workspaceId: string): Promise<void> {
  closeReplica(workspaceId);
  const [{ Dexie }, { eraseIndex }] = await Promise.all([import('dexie'), import('./search/index-files.ts')]);
  await Promise.all([Dexie.delete(storageNameOf(workspaceId)), eraseIndex(storageNameOf(workspaceId))]);
}
