import { hash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readlinkSync, type Stats, statfsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { backup as copyDatabase, DatabaseSync } from 'node:sqlite';
import { sumBy } from 'es-toolkit';
import type { BackupList } from '#shared/ipc/storage.ts';
import { markSuspect, peek } from '../../storage/integrity.ts';
import { type Archive, type Backup, bytesOf, openArchive, type StoredFile } from './archive.ts';
import { findFault } from './faults.ts';
import {
  BACKUPS_FOLDER,
  DATABASES,
  IRENE_DATABASE,
  IRENE_SESSIONS,
  LOCAL_FOLDER,
  UPLOADS,
  WORKLYN_DATABASE,
} from './layout.ts';
import { backupsToKeep } from './rotation.ts';

/** An automatic backup must not be what fills the disk. */
const SPARE_BYTES = 200 * 2 ** 20;
/** In one step, since a write between two steps would start the copy again. */
const ALL_PAGES = 2 ** 30;
/** Heartbeats write to the database all the time, and are no reason for a backup. */
const WRITES = `SELECT (SELECT total(head) + count(*) FROM accounts), (SELECT max(rowid) FROM answers)`;

export interface Places {
  folder: string;
  archive: Archive;
}

interface Found {
  path: string;
  stats: Stats;
}

export function placesIn(profile: string): Places {
  return { folder: join(profile, LOCAL_FOLDER), archive: openArchive(join(profile, BACKUPS_FOLDER)) };
}

export function listBackups({ archive }: Places): BackupList {
  const backups = archive.list();
  const all = backups.map(({ id, at, reason, items, files }) => {
    return { id, at, reason, items, files: files.filter(({ path }) => !DATABASES.includes(path)).length };
  });
  return { all, bytes: bytesOf(backups) };
}

/** Files and links. Links are never followed, since agents write in these folders. */
function walk(folder: string, path: string, onUnreadable: (thrown: unknown) => []): Found[] {
  try {
    const stats = lstatSync(join(folder, path));
    if (!stats.isDirectory()) return stats.isFile() || stats.isSymbolicLink() ? [{ path, stats }] : [];
    return readdirSync(join(folder, path)).flatMap((name) => walk(folder, `${path}/${name}`, onUnreadable));
  } catch (thrown) {
    return onUnreadable(thrown);
  }
}

/** The server never removes an upload, so a missing one was lost, and must not rotate out of the backups as well. */
export async function putBackMissing(
  { folder, archive }: Places,
  backup: Backup | undefined,
  under: string,
): Promise<void> {
  for (const file of backup?.files ?? []) {
    const target = join(folder, file.path);
    if (!file.path.startsWith(`${under}/`) || existsSync(target)) continue;
    if (await archive.isIntact(file)) await archive.extract(file, target);
  }
}

function requireSound(file: string, live = file): void {
  const fault = findFault(file, true);
  if (!fault) return;
  markSuspect(live);
  throw new Error(`${live} cannot be backed up: ${fault}.`);
}

async function storeDatabase({ folder, archive }: Places, path: string, snapshot: string): Promise<StoredFile> {
  const source = new DatabaseSync(join(folder, path), { readOnly: true, timeout: 5000 });
  await copyDatabase(source, snapshot, { rate: ALL_PAGES }).finally(() => source.close());
  requireSound(snapshot, join(folder, path));
  return { path, isExecutable: false, ...(await archive.store(snapshot)) };
}

function stampOf(folder: string, found: Found[]): string {
  const writes = peek(join(folder, WORKLYN_DATABASE), (connection) => connection.prepare(WRITES).get());
  const irene = ['', '-wal'].map((suffix) =>
    statSync(join(folder, IRENE_DATABASE + suffix), { throwIfNoEntry: false }),
  );
  const changes = [...irene, ...found.map(({ stats }) => stats)].flatMap((stats) => (stats?.size ? stats.mtimeMs : []));
  return hash('sha256', JSON.stringify([writes, changes, found.map(({ path }) => path)]), 'base64url');
}

/** Makes a verified backup while the servers run. An automatic one is skipped when nothing has changed. */
export async function backUp(places: Places, reason: Backup['reason']): Promise<void> {
  const { folder, archive } = places;
  const databases = DATABASES.filter((path) => path === WORKLYN_DATABASE || existsSync(join(folder, path)));
  for (const path of databases) requireSound(join(folder, path));
  const [last] = archive.list();
  await putBackMissing(places, last, UPLOADS);

  // One unreadable file must not stop all backups, unless a restore is about to replace it.
  const onUnreadable = (thrown: unknown): [] => {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'ENOENT' || (code === 'EACCES' && reason !== 'restore')) return [];
    throw thrown;
  };
  const findFiles = (): Found[] =>
    [UPLOADS, IRENE_SESSIONS]
      .flatMap((path) => walk(folder, path, onUnreadable))
      .filter(({ path }) => !path.startsWith(`${UPLOADS}/arriving/`));
  const stamp = stampOf(folder, findFiles());
  if (reason === 'automatic' && last?.stamp === stamp && (await isWhole(archive, last))) return;

  const scratch = await archive.scratch();
  if (reason === 'automatic') requireRoom(folder, databases, findFiles(), last);
  const files: StoredFile[] = [];
  const links: Backup['links'] = [];
  for (const path of databases) files.push(await storeDatabase(places, path, join(scratch, basename(path))));
  // After the databases, so that every file that they name is there.
  for (const { path, stats } of findFiles()) {
    const source = join(folder, path);
    if (stats.isSymbolicLink()) links.push({ path, target: readlinkSync(source) });
    else {
      const stored = await archive.store(source).then((content) => [content], onUnreadable);
      files.push(...stored.map((content) => ({ path, isExecutable: (stats.mode & 0o100) > 0, ...content })));
    }
  }
  const counted = peek(join(scratch, WORKLYN_DATABASE), (connection) =>
    connection.prepare('SELECT count(*) AS items FROM atoms WHERE NOT buried').get(),
  );
  // A clock that was set back must not make the newest backup look old.
  const at = Math.max(Date.now(), (last?.at ?? 0) + 1);
  const id = new Date(at).toISOString().replaceAll(':', '-');
  await archive.commit({ version: 1, id, at, reason, items: Number(counted?.items), stamp, files, links });
}

function requireRoom(folder: string, databases: string[], found: Found[], last: Backup | undefined): void {
  const held = new Set(last?.files.map(({ path }) => path));
  const needed =
    2 * sumBy(databases, (path) => statSync(join(folder, path)).size) +
    sumBy(found, ({ path, stats }) => (held.has(path) ? 0 : stats.size));
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < needed + SPARE_BYTES) throw new Error('The disk has too little room for a backup.');
}

export async function isWhole(archive: Archive, { files }: Backup): Promise<boolean> {
  for (const file of files) if (!(await archive.isIntact(file))) return false;
  return true;
}

/** Also clears away what a failed backup left. */
export function rotate({ archive }: Places): Promise<void> {
  return archive.keepOnly(backupsToKeep(archive.list()));
}
