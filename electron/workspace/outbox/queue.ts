import { z } from 'zod';
import type { Unsubscribe } from '../../services.ts';
import type { Database, JsonColumn } from '../../storage/database.ts';
import { type EditItem, type Item, isTransfer, isUnsent } from './item.ts';

const queued = z.looseObject({ key: z.string(), seq: z.number() });
/** Only what the queue itself relies on: the server judges the rest. */
const outline = z.discriminatedUnion('kind', [
  queued.extend({ kind: z.literal('edit'), opId: z.string(), patch: z.looseObject({ id: z.string() }) }),
  queued.extend({ kind: z.literal('message'), message: z.looseObject({ attachments: z.array(z.unknown()) }) }),
]);
const ITEMS: JsonColumn<Item> = {
  table: 'items',
  column: 'item',
  schema: z.custom<Item>((item) => outline.safeParse(item).success),
};

export interface QueueChange {
  put: Item[];
  removed: Item[];
  /** Those of `put` that were not refused until now. */
  refused: Item[];
}

/** Items are never changed in place: a new form is put under the same key. */
export interface QueueWriter {
  put(item: Item): void;
  remove(item: Item): void;
  nextSeq(): number;
}

/** The items on disk, mirrored in memory in the order in which they were queued. A write costs the same at any length. */
export interface Queue {
  items: ReadonlyMap<string, Item>;
  tally: Readonly<Record<'unsent' | 'refused' | 'transfers' | 'clashNotes', number>>;
  editsOf(atomId: string): EditItem[];
  /** False once the item has been removed, or put in a new form. */
  isCurrent(item: Item): boolean;
  /** Commits `work`, with whatever else it writes to the database. Only then does the mirror change. */
  write<Value>(work: (writer: QueueWriter) => Value): Value;
  onChange(listener: (change: QueueChange) => void): Unsubscribe;
}

export function openQueue(database: Database): Queue {
  const items = new Map<string, Item>();
  const listeners = new Set<(change: QueueChange) => void>();
  const editsByAtom = new Map<string, Set<EditItem>>();
  const tally = { unsent: 0, refused: 0, transfers: 0, clashNotes: 0 };

  function account(item: Item | undefined, sign: 1 | -1): void {
    if (!item) return;
    if (isUnsent(item)) tally.unsent += sign;
    if (item.refusal) tally.refused += sign;
    else if (isUnsent(item) && isTransfer(item)) tally.transfers += sign;
    if (item.kind !== 'edit') return;
    if (item.keepsClash && isUnsent(item)) tally.clashNotes += sign;
    const edits = editsByAtom.get(item.patch.id) ?? new Set();
    if (sign > 0) edits.add(item);
    else edits.delete(item);
    if (edits.size > 0) editsByAtom.set(item.patch.id, edits);
    else editsByAtom.delete(item.patch.id);
  }

  function mirror(key: string, item: Item | undefined): void {
    account(items.get(key), -1);
    account(item, 1);
    if (item) items.set(key, item);
    else items.delete(key);
  }

  let lastSeq = 0;
  for (const item of database.json(ITEMS, 'ORDER BY seq')) {
    mirror(item.key, item);
    lastSeq = item.seq;
  }

  return {
    items,
    tally,
    editsOf: (atomId) => [...(editsByAtom.get(atomId) ?? [])],
    isCurrent: (item) => items.get(item.key) === item,
    write(work) {
      const put = new Map<string, Item>();
      const removed: Item[] = [];
      const value = database.transaction(() =>
        work({
          put(item) {
            database.run('INSERT OR REPLACE INTO items (seq, item) VALUES (?, ?)', item.seq, JSON.stringify(item));
            put.set(item.key, item);
          },
          remove(item) {
            database.run('DELETE FROM items WHERE seq = ?', item.seq);
            put.delete(item.key);
            removed.push(item);
          },
          nextSeq: () => ++lastSeq,
        }),
      );
      const refused = [...put.values()].filter(({ key, refusal }) => refusal && !items.get(key)?.refusal);
      for (const { key } of removed) mirror(key, undefined);
      for (const [key, item] of put) mirror(key, item);
      const change = { put: [...put.values()], removed, refused };
      for (const listener of listeners) listener(change);
      return value;
    },
    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
