import { chunk } from 'es-toolkit';
import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { success } from '#shared/result.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { getAtom } from '#shared/worklyn/atoms-client.ts';
import type { EditItem } from './item.ts';

export const READS_AT_ONCE = 4;

/** The atom of each edit as the server holds it now, by the edit's key. */
export async function readAtoms(
  edits: EditItem[],
  transport: Transport,
  signal: AbortSignal,
): Promise<CallResult<Map<string, Atom | 'missing'>>> {
  const atoms = new Map<string, Atom | 'missing'>();
  for (const group of chunk(edits, READS_AT_ONCE)) {
    const reads = group.map(async ({ key, patch }) => ({ key, atom: await getAtom(transport, patch.id, signal) }));
    for (const { key, atom } of await Promise.all(reads)) {
      if (!atom.ok && isTemporary(atom)) return atom;
      atoms.set(key, atom.ok ? atom.value : 'missing');
    }
  }
  return success(atoms);
}
