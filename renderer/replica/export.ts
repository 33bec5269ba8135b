import { chunk, omit } from 'es-toolkit';
import type { View } from './view/view.ts';

const ATOMS_PER_CHUNK = 1000;

/** Writes all that can be browsed, but no secret. Syncing waits meanwhile, so each atom comes exactly once. */
export function exportAtoms(view: View, write: (lines: string) => Promise<void>): Promise<void> {
  return view.store.transact(async () => {
    const { confirmed, pending, isShown, read } = await view.snapshot();
    const places = Array.from({ length: confirmed.size + pending.size }, (_, place) => place).filter(isShown);
    let writing = Promise.resolve();
    for (const part of chunk(places, ATOMS_PER_CHUNK)) {
      const [atoms] = await Promise.all([read(part), writing]);
      const lines = atoms
        .filter(({ isMasked }) => !isMasked)
        .map((atom) => `${JSON.stringify(omit(atom, ['isPending']))}\n`);
      writing = write(lines.join(''));
    }
    await writing;
    view.rest();
  });
}
