import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, renameSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SNAPSHOT_GIGABYTES } from '#shared/ipc/changes.ts';
import { entriesOf } from '../../agents/confinement/files.ts';
import { startPace } from './pace.ts';
import { type ChangeRecord, findUndone, type RecordKey, type Records } from './records.ts';

const GIGABYTE = 2 ** 30;
/** Snapshots leave this much of the disk free. */
const RESERVED_BYTES = GIGABYTE;
/** One snapshot may fill this part of the allowance, so that a huge folder does not push out all the others. */
const SHARE_OF_ONE = 1 / 4;

/** The disk that snapshots take, and what is removed to keep it within bounds. */
export interface Space {
  gigabytes(): number;
  setGigabytes(gigabytes: number): void;
  usedBytes(): number;
  /** How many bytes the next snapshot may add. */
  room(): number;
  /** Takes the folder's cache away, as soon as no turn needs it. */
  dropCache(folder: string): void;
  measureCache(folder: string): Promise<void>;
  /** Removes the caches, and then the contents of the oldest records, until all fits. */
  trim(): Promise<void>;
  /** Erases the records of a workspace's runs that are not among `runIds`. `withCaches` leaves no earlier content. */
  forgetAllBut(workspaceId: string, runIds: string[], options: { withCaches: boolean }): Promise<void>;
}

export interface SpaceOptions {
  /** In place of the user's setting. */
  allowedBytes?: number;
  reservedBytes?: number;
}

/** A file that is also linked from a repository takes no room of its own. */
export async function bytesIn(folder: string): Promise<number> {
  const pace = startPace();
  const folders = [folder];
  let bytes = 0;
  for (const parent of folders) {
    for (const { name } of entriesOf(parent)) {
      const facts = lstatSync(join(parent, name), { throwIfNoEntry: false });
      if (facts?.isDirectory()) folders.push(join(parent, name));
      else if (facts?.nlink === 1) bytes += facts.size;
      if (pace.isDue()) await pace.rest();
    }
  }
  return bytes;
}

export function openSpace(records: Records, { allowedBytes, reservedBytes = RESERVED_BYTES }: SpaceOptions): Space {
  const { home, database } = records;
  const trash = join(home, 'trash');
  const gigabytes = (): number =>
    database().value<number>("SELECT value FROM settings WHERE key = 'gigabytes'") ?? SNAPSHOT_GIGABYTES.default;
  const allowed = (): number => allowedBytes ?? gigabytes() * GIGABYTE;
  const usedBytes = (): number =>
    database().value<number>('SELECT (SELECT total(bytes) FROM records) + (SELECT total(bytes) FROM caches)') ?? 0;

  function spareBytes(): number {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const { bavail, bsize } = statfsSync(home);
    return bavail * bsize - reservedBytes;
  }

  /** At once, so that the next turn can use the name. */
  function discard(path: string): void {
    mkdirSync(trash, { recursive: true, mode: 0o700 });
    if (existsSync(path)) renameSync(path, join(trash, randomUUID()));
  }

  async function emptyTrash(): Promise<void> {
    for (const { name } of entriesOf(trash)) await rm(join(trash, name), { recursive: true, force: true });
  }

  const idleCaches = (clauses: string): { folder: string; bytes: number }[] =>
    database().all(
      `SELECT folder, bytes FROM caches WHERE folder NOT IN (SELECT folder FROM records WHERE open) ${clauses}`,
    );

  function removeCache(folder: string): void {
    discard(records.cacheOf(folder));
    database().run('DELETE FROM caches WHERE folder = ?', folder);
  }

  function dropCache(folder: string): void {
    database().run('INSERT INTO caches VALUES (?, 0, 0, 1) ON CONFLICT DO UPDATE SET unwanted = 1', folder);
    for (const idle of idleCaches('AND unwanted')) removeCache(idle.folder);
  }

  /** While an undo holds, it has the only copy of what it took out of the folder. */
  function isOnlyCopy(record: ChangeRecord): boolean {
    if (record.kind === 'turn') return false;
    const undone = findUndone(records.inConversation(record))(record);
    return record.changes.some(({ path }) => !undone.has(path));
  }

  function trim(): Promise<void> {
    for (const { folder } of idleCaches('AND unwanted')) removeCache(folder);
    let excess = Math.max(usedBytes() - allowed(), -spareBytes());
    for (const { folder, bytes } of idleCaches('ORDER BY usedAt')) {
      if (excess <= 0) break;
      removeCache(folder);
      excess -= bytes;
    }
    // The newest stays: it is what the user is about to look at.
    const oldest = `SELECT workspace AS workspaceId, id, bytes FROM records WHERE bytes > 0 AND NOT open
      AND position < (SELECT max(position) FROM records WHERE bytes > 0) ORDER BY position`;
    for (const { bytes, ...key } of excess > 0 ? database().all<RecordKey & { bytes: number }>(oldest) : []) {
      if (excess <= 0) break;
      const record = records.get(key);
      if (!record || isOnlyCopy(record)) continue;
      records.save({ ...record, isEvicted: true }, 0);
      discard(records.folderOf(key));
      excess -= bytes;
    }
    return emptyTrash();
  }

  return {
    ...{ gigabytes, usedBytes, dropCache, trim },
    setGigabytes: (value) => void database().run("INSERT OR REPLACE INTO settings VALUES ('gigabytes', ?)", value),
    room: () => Math.min(allowed() * SHARE_OF_ONE, spareBytes()),
    async measureCache(folder) {
      const bytes = await bytesIn(records.cacheOf(folder));
      const upsert = 'INSERT INTO caches VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET bytes = ?2, usedAt = ?3';
      if (existsSync(records.cacheOf(folder))) database().run(upsert, folder, bytes, Date.now());
    },
    async forgetAllBut(workspaceId, runIds, { withCaches }) {
      const kept = 'SELECT value FROM json_each(?2)';
      const gone = database().all<{ id: string; folder: string }>(
        `SELECT id, folder FROM records WHERE workspace = ?1 AND iif(kind = 'turn', id NOT IN (${kept}), NOT open
        AND conversation NOT IN (SELECT conversation FROM records WHERE workspace = ?1 AND id IN (${kept})))`,
        ...[workspaceId, JSON.stringify(runIds)],
      );
      if (gone.length === 0) return;
      for (const { id } of gone) discard(records.folderOf({ workspaceId, id }));
      database().transaction(() => {
        for (const { id } of gone)
          database().run('DELETE FROM records WHERE workspace = ? AND id = ?', workspaceId, id);
        database().run(
          'DELETE FROM seen WHERE (workspace, conversation) NOT IN (SELECT workspace, conversation FROM records)',
        );
      });
      for (const folder of new Set(gone.map((each) => each.folder))) {
        if (withCaches || !database().value('SELECT 1 FROM records WHERE folder = ?', folder)) dropCache(folder);
      }
      if (withCaches) database().eraseDeleted();
      await emptyTrash();
    },
  };
}
