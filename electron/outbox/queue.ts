import type { DatabaseSync } from 'node:sqlite';
import type { Unsubscribe } from '../services.ts';
import { transaction } from '../storage/database.ts';
import type { Item } from './item.ts';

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

/** The items on disk, mirrored in memory in the order in which they were queued. */
export interface Queue {
  items: ReadonlyMap<string, Item>;
  /** Commits `work`, with whatever else it writes to the database. Only then does the mirror change. */
  write<Value>(work: (writer: QueueWriter) => Value): Value;
  onChange(listener: (change: QueueChange) => void): Unsubscribe;
}

export function openQueue(database: DatabaseSync): Queue {
  const save = database.prepare('INSERT OR REPLACE INTO items (seq, item) VALUES (?, ?)');
  const erase = database.prepare('DELETE FROM items WHERE seq = ?');
  const items = new Map<string, Item>();
  const listeners = new Set<(change: QueueChange) => void>();
  let lastSeq = 0;
  for (const row of database.prepare('SELECT item FROM items ORDER BY seq').iterate()) {
    const item: Item = JSON.parse(String(row.item));
    items.set(item.key, item);
    lastSeq = item.seq;
  }

  return {
    items,
    write(work) {
      const put = new Map<string, Item>();
      const removed: Item[] = [];
      const value = transaction(database, () =>
        work({
          put(item) {
            save.run(item.seq, JSON.stringify(item));
            put.set(item.key, item);
          },
          remove(item) {
            erase.run(item.seq);
            put.delete(item.key);
            removed.push(item);
          },
          nextSeq: () => ++lastSeq,
        }),
      );
      const refused = [...put.values()].filter(({ key, refusal }) => refusal && !items.get(key)?.refusal);
      for (const { key } of removed) items.delete(key);
      for (const [key, item] of put) items.set(key, item);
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
