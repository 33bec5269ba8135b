import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Edit } from '#shared/outbox/edit.ts';
import type { Result } from '#shared/result.ts';
import type { Changes, ReplicaReader } from '#shared/worklyn/replica-reader.ts';

export type * from '#shared/worklyn/replica-reader.ts';

export type NewEdit = Omit<Edit, 'key' | 'baseCursor'>;

/** One workspace's replica, as the UI thread sees it. */
export interface Replica extends ReplicaReader {
  /** Shows the edits at once, and resolves when they are on disk. If they cannot be stored, they vanish again. */
  edit(edits: NewEdit[]): Promise<Result>;
  /** The same object until the status changes, as `useSyncExternalStore` needs. */
  getStatus(): ReplicaStatus;
  onStatus(listener: () => void): () => void;
  /** Names the atoms that have changed. A first sync announces a few times a second at most. */
  onChange(listener: (changes: Changes) => void): () => void;
  /** The feed brought messages, of which the oldest was created at that time. */
  onMessages(listener: (oldestAt: number) => void): () => void;
}
