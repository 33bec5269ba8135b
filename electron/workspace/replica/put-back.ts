import { difference, isEqual, mapKeys, omit, pick, pickBy } from 'es-toolkit';
import type { LostItem } from '#shared/ipc/lost.ts';
import { type DraftPatch, TEXT_FIELDS } from '#shared/outbox/edit.ts';
import { MERGE_METADATA, writesOf } from '#shared/outbox/text-writes.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { parentsFirst } from '#shared/worklyn/parents-first.ts';
import type { NewEdit as KeyedEdit } from '../outbox/enqueue.ts';

type NewEdit = Omit<KeyedEdit, 'key'>;
type Paths = Record<string, unknown>;

/** The chosen items, and each missing item that one of them sits under, is a member of or refers to. */
export function withWhatTheyNeed<Item extends LostItem>(chosen: Item[], all: Item[]): Item[] {
  const missing = new Map(all.filter(({ onServer }) => !onServer).map((item) => [item.atom.id, item]));
  const items = new Set(chosen);
  for (const { atom } of items) {
    for (const id of [atom.parent ?? '', ...(atom.parents ?? []), ...Object.values(atom.refs ?? {})]) {
      const needed = missing.get(id);
      if (needed) items.add(needed);
    }
  }
  return [...items];
}

/** The replica never holds a secret's content, source or metadata, so no patch made from these can touch them. */
function fieldsOf(atom: Atom): Paths {
  const fields = pick(atom, ['parent', 'name', 'content', 'src', 'status', 'created', 'expiresAt']);
  return { ...fields, ...mapKeys(omit(atom.metadata ?? {}, MERGE_METADATA), (_value, key) => `metadata.${key}`) };
}

function refsOf({ refs = {} }: Atom): Paths {
  return mapKeys(refs, (_target, name) => `refs.${name}`);
}

function changes(
  { atom, onServer }: LostItem,
  pathsOf: (atom: Atom) => Paths,
): Required<Pick<DraftPatch, 'set' | 'unset'>> {
  const [wanted, held] = [pathsOf(atom), onServer ? pathsOf(onServer) : {}];
  return {
    set: pickBy(wanted, (value, path) => !isEqual(value, held[path])),
    unset: difference(Object.keys(held), Object.keys(wanted)),
  };
}

function fieldsEdit(item: LostItem): NewEdit {
  const { atom, onServer } = item;
  const { id, type } = atom;
  const { set, unset } = changes(item, fieldsOf);
  const texts = TEXT_FIELDS.filter((field) => field in set || unset.includes(field));
  // Another computer may send it first, and go on writing in it.
  const origin = {
    base: Object.fromEntries(texts.map((field) => [field, onServer?.[field] ?? ''])),
    baseWrites: Object.fromEntries(texts.map((field) => [field, writesOf(atom, field)])),
    putBack: { updated: Date.parse(atom.updated), over: onServer ? Date.parse(onServer.updated) : 0 },
  };
  // It may have been in the backup as a deleted item.
  if (!onServer) return { ...origin, isNew: true, patch: { id, type, set: { ...set, deleted: false } } };
  return { ...origin, patch: { id, type, set, unset } };
}

function linksEdit(item: LostItem): NewEdit {
  const { id, type, parents = [] } = item.atom;
  const held = item.onServer?.parents ?? [];
  return {
    patch: { id, type, ...changes(item, refsOf), join: difference(parents, held), leave: difference(held, parents) },
  };
}

function changesSomething({ patch: { set = {}, unset = [], join = [], leave = [] } }: NewEdit): boolean {
  return Object.keys(set).length + unset.length + join.length + leave.length > 0;
}

/** Missing items come first, each after its parent. Links can form cycles, so they follow once every item exists. */
export function editsToPutBack(items: LostItem[]): NewEdit[] {
  const oldestFirst = items.toSorted((a, b) => Date.parse(a.atom.updated) - Date.parse(b.atom.updated));
  const missing = new Map(oldestFirst.filter(({ onServer }) => !onServer).map(({ atom }) => [atom.id, atom]));
  const ordered = [
    ...parentsFirst(missing).map((atom) => ({ atom })),
    ...oldestFirst.filter(({ onServer }) => onServer),
  ];
  return [...ordered.map(fieldsEdit), ...ordered.map(linksEdit)].filter(changesSomething);
}
