import { pick } from 'es-toolkit';
import { ATOM_TYPES, type Atom, PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import { type Patch, patchProblem } from '#shared/worklyn/patch.ts';
import type { PushAnswer } from '#shared/worklyn/sync-client.ts';
import type { Backend } from '../backend.ts';
import { busyBecause, Refusal } from '../refusal.ts';
import { createAccess } from './access.ts';
import type { OwnedAtom } from './store.ts';
import { type Writer, writeAtom } from './write.ts';

const KNOWN_TYPES: ReadonlySet<string> = new Set(ATOM_TYPES);

function asSeenBy({ database }: Backend, account: string, atom: OwnedAtom): Atom {
  const role = createAccess(database).roleOn({ id: atom.id, owner: atom.ownerId }, account);
  const skeleton = pick(atom, ['id', 'type', 'created', 'updated']);
  if (!role) return skeleton;
  return atom.type === PRIVATE_TYPE ? { ...skeleton, ownerId: atom.ownerId, role } : { ...atom, role };
}

function refused({ opId }: Patch, { code, message }: Refusal): PushAnswer {
  return { opId, status: 'refused', code, message };
}

function apply(backend: Backend, writer: Writer, patch: Patch): PushAnswer {
  const problem = KNOWN_TYPES.has(patch.type) ? patchProblem(patch) : `"${patch.type}" is not a type of atom.`;
  if (problem) return refused(patch, new Refusal('invalid', problem));
  try {
    const { atom, cursor } = backend.database.transaction(() => writeAtom(backend, writer, patch));
    const answer = { opId: patch.opId, atom: asSeenBy(backend, writer.account, atom) };
    return cursor === undefined
      ? { ...answer, status: 'renamed', was: patch.id }
      : { ...answer, status: 'applied', cursor };
  } catch (thrown) {
    if (thrown instanceof Refusal) return refused(patch, thrown);
    throw thrown;
  }
}

function applyOnce(backend: Backend, writer: Writer, patch: Patch): PushAnswer {
  const { database } = backend;
  const key = [writer.account, patch.opId];
  const earlier = database.get<{ answer: string }>('SELECT answer FROM answers WHERE account = ? AND opId = ?', ...key);
  if (earlier) return JSON.parse(earlier.answer);
  const answer = apply(backend, writer, patch);
  database.run('INSERT INTO answers VALUES (?, ?, ?, ?)', ...key, backend.now(), JSON.stringify(answer));
  return answer;
}

/** Each patch stands or falls alone, in a savepoint of its own; the whole push waits for the disk only once. */
export function push(backend: Backend, writer: Writer, patches: Patch[]): PushAnswer[] {
  const { database } = backend;
  return database.transaction(() =>
    patches.map((patch) => {
      try {
        return database.transaction(() => applyOnce(backend, writer, patch));
      } catch (thrown) {
        // A full disk undoes the earlier patches too, so their answers must not be given.
        if (!database.isInTransaction()) throw thrown;
        backend.onFault(thrown);
        return refused(patch, busyBecause(thrown));
      }
    }),
  );
}
