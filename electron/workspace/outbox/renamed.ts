import { isEqual, pickBy } from 'es-toolkit';
import { get } from 'es-toolkit/compat';
import { type DraftPatch, TEXT_FIELDS } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { asNewTry, createdSrc, type EditItem, isUnsent, textOf } from './item.ts';
import type { Queue } from './queue.ts';
import { type ReadAtom, UNREADABLE } from './read-atoms.ts';

export const valueAt = (atom: Atom, path: string): unknown => get(atom, path.split('.'));

/** What a `renamed` create still has to write to the atom that the server already held. */
function remainder({ patch, yields, seq }: EditItem, held: Atom, queue: Queue): DraftPatch | undefined {
  // An earlier edit that has yet to arrive may change what looks equal now.
  const isSettled = !queue.editsOf(held.id).some((other) => other.seq < seq && isUnsent(other));
  const set = pickBy(patch.set ?? {}, (value, path) => {
    if (path === 'created' || path === 'src') return false;
    return yields ? valueAt(held, path) === undefined : !(isSettled && isEqual(valueAt(held, path), value));
  });
  const join = (patch.join ?? []).filter((id) => !(isSettled && held.parents?.includes(id)));
  return Object.keys(set).length + join.length > 0 ? { id: held.id, type: held.type, set, join } : undefined;
}

export function afterRename(item: EditItem, held: Atom, queue: Queue): EditItem {
  const patch = remainder(item, held, queue);
  if (!patch) return { ...item, isNew: false, patch: { id: held.id, type: held.type }, applied: 'reread' };
  // The user never saw that atom's text, so none of it is a base.
  const base = Object.fromEntries(TEXT_FIELDS.filter((field) => textOf(patch, field)).map((field) => [field, '']));
  // Bytes belong to an id, so they go up again under this one.
  if (item.stagedId) delete patch.set?.['metadata.stored'];
  const stagedId = item.yields && held.metadata?.stored ? undefined : item.stagedId;
  return { ...asNewTry(item), isNew: false, patch, base, stagedId };
}

/**
 * The edits of `batch` whose atoms must be read before they go: one behind a create that may turn out to be the same
 * atom, and one that must yield to an atom which the server already held.
 */
export function toLookUp(batch: EditItem[], queue: Queue): EditItem[] {
  const edits = batch.filter(({ isNew, attempted, src }) => !isNew && !attempted && src === undefined);
  const first = queue.items.values().find((item) => isUnsent(item) && createdSrc(item));
  return edits.filter(({ yields, wasRenamed, seq }) => (yields ? wasRenamed : first && first.seq < seq));
}

export function afterLookUp(item: EditItem, atom: ReadAtom = 'missing'): EditItem {
  if (atom === 'unreadable') return { ...item, refusal: UNREADABLE };
  if (atom === 'missing') return { ...item, src: '' };
  const set = item.yields && pickBy(item.patch.set ?? {}, (_value, path) => valueAt(atom, path) === undefined);
  return { ...item, src: atom.src ?? '', patch: { ...item.patch, ...(set && { set }) } };
}
