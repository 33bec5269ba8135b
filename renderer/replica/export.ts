import { chunk, omit, range } from 'es-toolkit';
import type { Snapshot, View } from './view/view.ts';

const ATOMS_PER_CHUNK = 1000;

type Write = (lines: string) => Promise<void>;

async function writeAll({ confirmed, pending, isShown, read }: Snapshot, write: Write): Promise<void> {
  let writing = Promise.resolve();
  for (const places of chunk(range(confirmed.size + pending.size).filter(isShown), ATOMS_PER_CHUNK)) {
    const [atoms] = await Promise.all([read(places), writing]);
    const lines = atoms.flatMap((atom) => (atom.isMasked ? [] : `${JSON.stringify(omit(atom, ['isPending']))}\n`));
    writing = write(lines.join(''));
  }
  await writing;
}

/** Writes all that can be browsed, but no secret. Syncing waits meanwhile, so each atom comes exactly once. */
export function exportAtoms(view: View, write: Write): Promise<void> {
  return view.store.transact(() => view.look((snapshot) => writeAll(snapshot, write))).finally(view.rest);
}
