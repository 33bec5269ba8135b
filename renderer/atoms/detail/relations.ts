import { Layers } from 'lucide-react';
import type { Atom } from '#shared/worklyn/atom.ts';
import type { ListDefinition } from '../list/lists.ts';

const TITLES = { children: 'Inside', members: 'Members', referrers: 'Referenced by' };
export type Relation = keyof typeof TITLES;

export function isRelation(part: string | undefined): part is Relation {
  return Object.hasOwn(TITLES, part ?? '');
}

/** The full list behind a section that shows only its first rows. */
export function listOf({ id }: Atom, kind: Relation): ListDefinition {
  return {
    name: `${kind}/${id}`,
    title: TITLES[kind],
    icon: Layers,
    source: () => ({ kind, id }),
    empty: ['Nothing here', 'Go back to add something.'],
  };
}
