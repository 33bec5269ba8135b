import type { Atom } from './atom.ts';

/** The order in which these atoms, given by id, can be created. */
export function parentsFirst(atoms: Map<string, Atom>): Atom[] {
  const children = Map.groupBy(atoms.values(), ({ parent = '' }) => (atoms.has(parent) ? parent : undefined));
  const ordered = [...(children.get(undefined) ?? [])];
  for (const { id } of ordered) for (const child of children.get(id) ?? []) ordered.push(child);
  return ordered;
}
