import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CachedFile, CacheUsage, FileSource } from '#shared/outbox/files.ts';
import { openDatabase } from '../../storage/database.ts';
import { removeOthers } from './disk.ts';

const SCHEMA = `CREATE TABLE files (
  name TEXT PRIMARY KEY, version TEXT NOT NULL, size INTEGER NOT NULL, isPinned INTEGER NOT NULL, used INTEGER NOT NULL
)`;
const NEXT_USE = '(SELECT coalesce(max(used), 0) + 1 FROM files)';

interface Row {
  name: string;
  version: string;
  size: number;
  isPinned: 0 | 1;
}

/** Files kept for offline use. Past the limit the least recently opened go first, and pinned ones never. */
export interface FileCache {
  pathOf(id: string): string;
  /** Counts as a use. */
  find(id: string): (CachedFile & { version: string }) | undefined;
  /** Moves the file at `path` into the cache. */
  adopt(source: FileSource, path: string): void;
  pin(id: string, isPinned: boolean): void;
  remove(id: string): void;
  /** Evicts down to `limitBytes`. */
  trim(limitBytes: number): void;
  usage(): CacheUsage;
  close(): void;
  /** Pinned files too. Call it after `close`. */
  erase(): void;
}

/** An id comes from a server, and never chooses a path. */
const nameOf = (id: string): string => createHash('sha256').update(id).digest('hex');

export function openFileCache(folder: string, limitBytes: () => number): FileCache {
  const bytesFolder = join(folder, 'bytes');
  mkdirSync(bytesFolder, { recursive: true, mode: 0o700 });
  const database = openDatabase(join(folder, 'cache.sqlite'), [`${SCHEMA}; CREATE INDEX filesByUse ON files (used)`]);
  const names = database.all<Row>('SELECT name FROM files');
  removeOthers(bytesFolder, new Set(names.map(({ name }) => name)));

  const pathOf = (id: string): string => join(bytesFolder, nameOf(id));
  const drop = (name: string): void => {
    rmSync(join(bytesFolder, name), { force: true });
    database.run('DELETE FROM files WHERE name = ?', name);
  };
  const usage = (): CacheUsage => {
    const totals = database.get<{ used: number; pinned: number }>(
      'SELECT total(size) AS used, total(size * isPinned) AS pinned FROM files',
    );
    return { usedBytes: totals?.used ?? 0, pinnedBytes: totals?.pinned ?? 0, limitBytes: limitBytes() };
  };
  const trim = (limit: number, spared?: string): void => {
    let excess = usage().usedBytes - limit;
    if (excess <= 0) return;
    for (const { name, size } of database.all<Row>('SELECT name, size FROM files WHERE NOT isPinned ORDER BY used')) {
      if (excess <= 0 || name === spared) return;
      drop(name);
      excess -= size;
    }
  };

  return {
    pathOf,
    find(id) {
      const row = database.get<Row>('SELECT version, size, isPinned FROM files WHERE name = ?', nameOf(id));
      if (!row || !existsSync(pathOf(id))) return undefined;
      try {
        database.run(`UPDATE files SET used = ${NEXT_USE} WHERE name = ?`, nameOf(id));
      } catch {
        // A full disk must not keep a cached file from being read.
      }
      return { version: row.version, size: row.size, isPinned: row.isPinned === 1 };
    },
    adopt({ id, version }, path) {
      if (!existsSync(path)) return;
      renameSync(path, pathOf(id));
      database.run(
        `INSERT INTO files VALUES (?, ?, ?, 0, ${NEXT_USE})
          ON CONFLICT DO UPDATE SET version = excluded.version, size = excluded.size, used = excluded.used`,
        nameOf(id),
        version,
        statSync(pathOf(id)).size,
      );
      // The file that is being opened stays, even when it alone is past the limit.
      trim(limitBytes(), nameOf(id));
    },
    pin: (id, isPinned) =>
      void database.run('UPDATE files SET isPinned = ? WHERE name = ?', Number(isPinned), nameOf(id)),
    remove: (id) => drop(nameOf(id)),
    trim,
    usage,
    close: () => database.close(),
    erase: () => rmSync(folder, { recursive: true, force: true }),
  };
}
