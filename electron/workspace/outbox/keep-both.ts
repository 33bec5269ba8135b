import { randomUUID } from 'node:crypto';
import { type Edit, TEXT_FIELDS } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { type EditItem, type RivalText, textOf } from './item.ts';

/** Adds to the edit's rivals each text of `atom` that is neither its base nor what it will write. */
export function findRivals({ patch, base, rivals = [] }: EditItem, atom: Atom): RivalText[] {
  const found = TEXT_FIELDS.map((field) => ({ field, text: atom[field] ?? '', updated: atom.updated })).filter(
    ({ field, text }) =>
      base?.[field] !== undefined &&
      ![base[field], textOf(patch, field) ?? text, ''].includes(text) &&
      !rivals.some((rival) => rival.field === field && rival.text === text),
  );
  return [...rivals, ...found];
}

/**
 * The rivals that the write which gave `written` replaced.
 * A repeated `opId` is answered as it was the first time, and what was read after that first time still stands.
 */
export function replacedRivals({ rivals = [] }: EditItem, written: Atom): RivalText[] {
  const earlier = rivals.filter(({ updated }) => Date.parse(updated) <= Date.parse(written.updated));
  return TEXT_FIELDS.flatMap((field) => earlier.findLast((rival) => rival.field === field) ?? []);
}

/** The replaced text goes into the account, where its writer can find it too. */
export function noteKeeping({ field, text }: RivalText, atom: Atom): Edit {
  const subject = atom.name ? `“${atom.name.slice(0, 80)}”` : `this ${atom.type}`;
  const set = {
    name: `Other ${field === 'name' ? 'title' : 'version'} of ${subject}`,
    content: text,
    // A person holds only contacts.
    [atom.type === 'person' ? 'refs.about' : 'parent']: atom.id,
  };
  // A secret's text must stay masked, and out of search.
  const type = atom.type === 'secret' ? 'secret' : 'note';
  return { key: randomUUID(), isNew: true, patch: { id: randomUUID(), type, set } };
}
