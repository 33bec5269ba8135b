import { chunk } from 'es-toolkit';
import { type CallFailure, type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { success } from '#shared/result.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { getAtom } from '#shared/worklyn/atoms-client.ts';

export const READS_AT_ONCE = 4;

export type ReadAtom = Atom | 'missing' | 'unreadable';

/** One odd atom holds back only its own edits. */
export const UNREADABLE = {
  reason: 'The server’s copy of this item is malformed, so this change could overwrite something.',
};

/** `atomId` is set when the server failed on that one atom, and may be sound otherwise. */
export type ReadFailure = CallFailure & { atomId?: string };

/** The atom of each edit as the server holds it now, by the edit's key. */
export async function readAtoms(
  edits: { key: string; patch: { id: string } }[],
  transport: Transport,
  signal: AbortSignal,
): Promise<CallResult<Map<string, ReadAtom>>> {
  const atoms = new Map<string, ReadAtom>();
  for (const group of chunk(edits, READS_AT_ONCE)) {
    const reads = group.map(async ({ key, patch }) => ({
      key,
      id: patch.id,
      atom: await getAtom(transport, patch.id, signal),
    }));
    for (const { key, id, atom } of await Promise.all(reads)) {
      if (atom.ok) atoms.set(key, atom.value);
      else if (atom.code === 'malformed') atoms.set(key, 'unreadable');
      else if (atom.status === 500) return { ...atom, atomId: id } as ReadFailure;
      else if (isTemporary(atom)) return atom;
      else atoms.set(key, 'missing');
    }
  }
  return success(atoms);
}
