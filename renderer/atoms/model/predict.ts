import type { ListQuery, ListWindow, NewEdit, ShownAtom } from '#renderer/replica/api.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';

/**
 * The worker cannot be relied on to answer within a frame, so the plain effects of an edit are drawn ahead of it.
 * Its next answer replaces these guesses, and adds the rest: order, filters and counts.
 */

function patched(atom: ShownAtom | undefined, { patch }: NewEdit): ShownAtom {
  return {
    role: 'owner',
    ...applyPatch(atom, patch, new Date().toISOString()),
    isPending: true,
  };
}

export function predictAtom(atom: ShownAtom, edit: NewEdit): ShownAtom {
  return atom.id === edit.patch.id ? patched(atom, edit) : atom;
}

/** The atom that the edit makes, if it is sure to be the first of that list. */
export function predictFirst(query: ListQuery, edit: NewEdit): ShownAtom | undefined {
  const { source, types, sort, isReversed, offset, statuses, exceptStatuses } = query;
  if (!edit.isNew || sort !== 'created' || isReversed || offset || statuses || exceptStatuses) return undefined;
  const atom = patched(undefined, edit);
  const isChild = source.kind === 'children' && atom.parent === source.id;
  const isMember = source.kind === 'members' && atom.parents?.includes(source.id);
  return types?.includes(atom.type) && (isChild || isMember) ? atom : undefined;
}

export function predictList(shown: ListWindow, query: ListQuery, edit: NewEdit): ListWindow {
  const first = predictFirst(query, edit);
  if (first) return { ...shown, total: shown.total + 1, atoms: [first, ...shown.atoms].slice(0, query.limit) };
  if (!shown.atoms.some(({ id }) => id === edit.patch.id)) return shown;
  const atoms = shown.atoms.map((atom) => predictAtom(atom, edit)).filter(({ deleted }) => !deleted);
  return { ...shown, atoms, total: shown.total - (shown.atoms.length - atoms.length) };
}
