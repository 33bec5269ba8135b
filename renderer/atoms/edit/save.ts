import { create } from 'zustand';
import type { NewEdit, Replica } from '#renderer/replica/api.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { failure, messageOf } from '#shared/result.ts';

/** How many edits are on screen and not yet on disk. */
export const useWrites = create(() => ({ underWay: 0 }));

/** Told of each edit as it is made, before the replica has it. */
export const editListeners = new Set<(replica: Replica, edit: NewEdit) => void>();

/** Shows the edit at once. Gives whether it reached the disk, and tells the user if a first try did not. */
export async function save(replica: Replica, edit: NewEdit, { isRetry = false } = {}): Promise<boolean> {
  useWrites.setState(({ underWay }) => ({ underWay: underWay + 1 }));
  for (const listener of editListeners) listener(replica, edit);
  const result = await replica.edit([edit]).catch((thrown) => failure('failed', messageOf(thrown)));
  useWrites.setState(({ underWay }) => ({ underWay: underWay - 1 }));
  if (!result.ok && !isRetry) toast(`Not saved. ${result.error}`, { error: true });
  return result.ok;
}
