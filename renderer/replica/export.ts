import { omit } from 'es-toolkit';
import type { ExportProgress } from '#shared/ipc/replica.ts';
import type { Snapshot } from './store/store.ts';
import type { View } from './view/view.ts';

export type WriteLines = (lines: string, progress: ExportProgress) => Promise<void>;

async function writeAll(snapshot: Snapshot, write: WriteLines): Promise<void> {
  const { count, batches } = snapshot.all();
  const progress = { done: 0, secrets: 0, total: count };
  let writing = Promise.resolve();
  for await (const atoms of batches) {
    const lines = atoms.flatMap((atom) => (atom.isMasked ? [] : `${JSON.stringify(omit(atom, ['isPending']))}\n`));
    progress.done += atoms.length;
    progress.secrets += atoms.length - lines.length;
    await writing;
    // The next atoms are read while these are written. A failure is thrown at the next wait.
    writing = write(lines.join(''), { ...progress });
    writing.catch(() => {});
  }
  await writing;
}

/** Writes all that can be browsed, but no secret. Syncing waits meanwhile, so each atom comes exactly once. */
export function exportAtoms({ store, look }: View, write: WriteLines): Promise<void> {
  return store.transact(() => look((snapshot) => writeAll(snapshot, write))).finally(store.shown.rest);
}
