import type { Atom } from '#shared/worklyn/atom.ts';
import { createBaseline } from './baseline.ts';
import { Flag } from './catalog.ts';
import { compactIfDue } from './compaction.ts';
import { type Database, defineDatabase, readDatabase } from './database.ts';
import { PackedRows } from './packed-rows.ts';
import { createShown } from './shown.ts';
import { inSlices } from './slices.ts';
import type { Held, Key, Store } from './store.ts';
import { countAtoms, rowsBelow, survey } from './survey.ts';
import { createTexts } from './texts.ts';

/** One connection to a store's database. */
export interface StoreFile {
  /** `onClosed` is called when Chromium closes it, as when its files are wiped. */
  open(onClosed: () => void): Promise<Store>;
  erase(): Promise<void>;
  close(): void;
}

export function storeFile(name: string): StoreFile {
  const database: Database = defineDatabase(name);
  return {
    async open(onClosed) {
      const { head, log } = await readDatabase(database);
      database.on('close', onClosed);
      return storeOn(new PackedRows(database, head, log));
    },
    erase: () => database.delete(),
    close: () => database.close(),
  };
}

export function storeOn(rows: PackedRows): Store {
  const shown = createShown(rows);
  const flagged = (flag: number): number[] => rows.catalog.withFlags(Flag.live | flag);

  function get(key: Key): Held | undefined {
    const { catalog } = rows;
    const row = catalog.find(key);
    if (row < 0) return undefined;
    return {
      version: catalog.rows.serial[row]!,
      updated: catalog.rows.updated[row]!,
      role: catalog.words[catalog.rows.role[row]!] || undefined,
      isOwn: catalog.has(row, Flag.own),
      isDoubted: catalog.has(row, Flag.doubted),
    };
  }

  function put(atom: Atom, isOwn: boolean): void {
    const key = rows.catalog.keyOf(atom.id);
    const old = rows.catalog.find(key);
    shown.noteStored(atom, old, rows.put(atom, key, old, isOwn));
  }

  function remove(key: Key): void {
    const row = rows.catalog.find(key);
    if (row < 0) return;
    rows.remove(row);
    shown.noteAnything();
  }

  const markShared: Store['markShared'] = (keys, { isFirst, isLast }) => {
    const { catalog } = rows;
    if (isFirst) for (const row of flagged(Flag.shared)) rows.setFlag(row, Flag.unlisted, true);
    for (const row of keys.map((key) => catalog.find(key)).filter((row) => row >= 0)) {
      if (!catalog.has(row, Flag.shared)) shown.noteAnything();
      rows.setFlag(row, Flag.shared, true);
      rows.setFlag(row, Flag.unlisted, false);
    }
    for (const row of isLast ? flagged(Flag.unlisted) : []) {
      rows.setFlag(row, Flag.shared | Flag.unlisted, false);
      shown.noteAnything();
    }
  };

  function doubtRow(row: number): void {
    if (rows.catalog.has(row, Flag.live)) rows.setFlag(row, Flag.doubted, true);
  }

  return {
    get,
    put,
    remove,
    markShared,
    shown,
    baseline: createBaseline(rows),
    texts: createTexts(rows),
    jobs: rows.jobs,
    progress: rows.progress,
    keyOf: (id) => rows.catalog.keyOf(id),
    read: (keys) => rows.readRows(keys.map((key) => rows.catalog.find(key))),
    below: (key, options) =>
      new Set(
        rowsBelow(rows.catalog, [key], options)
          .values()
          .map((row) => rows.catalog.rows.key[row]!),
      ),
    doubt: (key) => doubtRow(rows.catalog.find(key)),
    doubtAll: () => inSlices(rows.catalog.size, doubtRow),
    transact: (change) => rows.transact(change),
    commit: () => rows.commit(),
    compact: ({ retiredCount }) => compactIfDue(rows, retiredCount),
    count: (now) => countAtoms(rows.catalog, now),
    survey: (now) => survey(rows.catalog, now),
    get savedProgress() {
      return rows.committed.progress;
    },
    get isSaved() {
      return rows.isSaved;
    },
    get unwrittenCount() {
      return rows.unwrittenCount;
    },
    get version() {
      return rows.version;
    },
  };
}
