import { mkdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { MAX_FILE_BYTES } from '#shared/ipc/changes.ts';
import { findRepository, type Repository } from '../../../agents/confinement/repository.ts';
import { isFolder, oidOf, parentsOf, readContent } from '../entries.ts';
import type { Git } from '../git.ts';
import { storeContents } from '../objects.ts';
import { type Pace, startPace } from '../pace.ts';
import { distrustInexact, linkObjects } from './borrow.ts';
import { readGitIndex } from './git-index.ts';
import { findIgnored, type Root } from './ignored.ts';
import { entryOf, type Row, type Skipped } from './rows.ts';
import { type Scan, scanFolder } from './scan.ts';

/** A folder at one moment. The contents that it names are in the folder's cache. */
export interface Snapshot {
  rows: Row[];
  skipped: Skipped[];
}

export interface SnapshotPlace {
  git: Git;
  folder: string;
  repository?: Repository;
  /** The app's own folder for what it keeps about `folder` between turns. */
  cache: string;
  /** Never entered, should it lie in `folder`. */
  profile: string;
  /** How many bytes of new content may be stored. */
  room: number;
  /** The user's own files of ignore rules and attributes, which need not exist. */
  usersIgnore: string;
  usersAttributes: string;
}

export const objectsIn = (cache: string): string => join(cache, 'objects');
const pathFrom = (outer: string, inner: string): string => relative(outer, inner).replaceAll(sep, '/');

/** Gives each row its `oid`, and yields the contents that are not stored yet. Small files get the room first. */
async function* readNew(
  { rows, recent }: Scan,
  known: Map<string, Row>,
  { folder, room, isAfter }: SnapshotPlace & { isAfter: boolean },
  pace: Pace,
): AsyncGenerator<Buffer> {
  const unread = rows.filter((row) => {
    const [path, , size, stamp] = row;
    const last = known.get(path);
    if (!stamp || last?.[3] !== stamp || last[2] !== size) return !isFolder(entryOf(row)) && size <= MAX_FILE_BYTES;
    row[4] = last[4];
    return !last[4] && !isAfter && size <= MAX_FILE_BYTES;
  });
  let left = room;
  for (const row of unread.sort((one, other) => one[2] - other[2])) {
    if (row[2] > left) return;
    const bytes = readContent(join(folder, row[0]), entryOf(row));
    if (!bytes) continue;
    row[2] = bytes.length;
    if (recent.has(row)) row[3] = 0;
    row[4] = oidOf(bytes);
    left -= bytes.length;
    yield bytes;
    if (pace.isDue()) await pace.rest();
  }
}

/**
 * `last` is the folder's latest snapshot, which saves reading what has not changed.
 * With `isAfter`, the new one covers the same files as `last`, even if the ignore rules have changed.
 */
export async function takeSnapshot(
  place: SnapshotPlace,
  { last, isAfter = false, signal }: { last?: Snapshot; isAfter?: boolean; signal?: AbortSignal },
): Promise<Snapshot> {
  const { git, folder, repository, cache, profile } = place;
  const objects = objectsIn(cache);
  const pace = startPace(signal);
  const known = new Map<string, Row>();
  for (const row of last?.rows ?? []) known.set(row[0], row);
  const leftOut = new Map(isAfter ? last?.skipped.map(([path, reason]) => [path, reason]) : []);
  leftOut.set(pathFrom(folder, profile), 'ignored');
  const checks: Promise<void>[] = [];
  mkdirSync(objects, { recursive: true, mode: 0o700 });

  async function borrowFrom(source: Repository): Promise<void> {
    if (isAfter) return;
    await linkObjects(source, objects, pace);
    if (last) return;
    const isNested = source.top.length > folder.length;
    const outside = isNested || source.top === folder ? '' : `${pathFrom(source.top, folder)}/`;
    const inside = isNested ? `${pathFrom(folder, source.top)}/` : '';
    const indexed = await readGitIndex(join(source.gitFolder, 'index'), pace).catch(() => []);
    const tracked = indexed.filter(([path]) => path.startsWith(outside));
    checks.push(distrustInexact(tracked, source, { ...place, objects }));
    for (const row of tracked) {
      const path = inside + row[0].slice(outside.length);
      known.set(path, row);
      if (known.has(path.slice(0, path.lastIndexOf('/')))) continue;
      for (const parent of parentsOf(path)) known.set(parent, [parent, 0, 0, 0, '']);
    }
  }

  /** A folder that the repository around it ignores is a plain folder. */
  async function findRoot(): Promise<Root> {
    if (!repository) return { top: folder };
    await borrowFrom(repository);
    const isIgnored = repository.top !== folder && (await findIgnored([''], repository, place)).size > 0;
    return isIgnored ? { top: folder } : repository;
  }

  const scan = await scanFolder(folder, {
    root: await findRoot(),
    pace,
    isKnown: (path) => known.has(path),
    reasonToSkip: (path) => leftOut.get(path),
    findIgnored: (paths, root) => findIgnored(paths, root, place),
    async enterRepository(path) {
      const top = join(folder, path);
      const nested = findRepository(top, [folder]);
      if (nested) await borrowFrom(nested);
      return nested ?? { top };
    },
  });
  await Promise.all(checks);
  await storeContents(git, objects, readNew(scan, known, { ...place, isAfter }, pace));
  return { rows: scan.rows, skipped: scan.skipped };
}
