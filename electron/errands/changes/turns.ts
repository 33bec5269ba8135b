import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { messageOf } from '#shared/result.ts';
import { findGit, pathInSetting, readGitSettings } from '../../agents/confinement/git-settings.ts';
import type { ChangesContext } from './context.ts';
import { describeChanges } from './describe.ts';
import { oidsOf } from './entries.ts';
import { copyContents } from './objects.ts';
import type { ChangeRecord } from './records.ts';
import { findRepositoryChange, historyIn, keepIndex, type Refs, readRefs } from './repository-change.ts';
import { compareSnapshots } from './snapshot/compare.ts';
import { objectsIn, type Snapshot, type SnapshotPlace, takeSnapshot } from './snapshot/snapshot.ts';
import { bytesIn } from './space.ts';
import { type Workplace, workplaceFor } from './workplace.ts';

// A turn's two snapshots share the folder's cache. Afterwards its record keeps only what differs between them.

const SNAPSHOT_VERSION = 1;
const NO_ROOM = 'The disk is nearly full.';
const LATE = 'The app was closed during this turn, so changes that you made before it opened again are listed too.';

export type Before = Snapshot & { version: number; refs?: Refs };
const snapshotIn = (folder: string): string => join(folder, 'snapshot.json');
const indexIn = (folder: string): string => join(folder, 'index');

async function readSnapshot(folder: string): Promise<Before> {
  const stored: Before = JSON.parse(await readFile(snapshotIn(folder), 'utf8'));
  if (stored.version !== SNAPSHOT_VERSION) throw new Error('The snapshot is of another version.');
  return stored;
}

type UsersFiles = Pick<SnapshotPlace, 'usersIgnore' | 'usersAttributes'>;
const usersFiles = new WeakMap<ChangesContext, Promise<UsersFiles>>();

async function findUsersFiles({ home, env, profile }: ChangesContext, folder: string): Promise<UsersFiles> {
  const settings = await readGitSettings(profile, { home, env, git: findGit(folder, env) });
  const fileFor = (key: string, name: string): string => {
    const named = settings.findLast((setting) => setting.key === key && setting.scope !== 'local')?.value;
    return named ? pathInSetting(named, home, home) : join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', name);
  };
  return {
    usersIgnore: fileFor('core.excludesfile', 'ignore'),
    usersAttributes: fileFor('core.attributesfile', 'attributes'),
  };
}

async function placeFor(context: ChangesContext, folder: string): Promise<SnapshotPlace & Workplace> {
  const { records, space, profile } = context;
  const workplace = workplaceFor(context, folder);
  if (!usersFiles.has(context)) usersFiles.set(context, findUsersFiles(context, folder));
  const files = (await usersFiles.get(context)) as UsersFiles;
  return { ...workplace, ...files, profile, cache: records.cacheOf(folder), room: space.room() };
}

/** It is on disk when this resolves. */
export async function snapshotBefore(
  context: ChangesContext,
  turn: ChangeRecord,
  signal: AbortSignal,
): Promise<Before> {
  const place = await placeFor(context, turn.folder);
  const { git, repository } = place;
  if (place.room <= 0) throw new Error(NO_ROOM);
  const own = context.records.folderOf(turn);
  await mkdir(own, { recursive: true, mode: 0o700 });
  const last = await readSnapshot(place.cache).catch(() => undefined);
  const [snapshot, refs] = await Promise.all([
    takeSnapshot(place, { last, signal }),
    // The files of a repository that git cannot read are still worth a snapshot.
    repository && readRefs(git, repository).catch(() => undefined),
    repository && keepIndex(repository, indexIn(own)),
  ]);
  const before = { version: SNAPSHOT_VERSION, ...snapshot, refs };
  await writeFile(snapshotIn(own), JSON.stringify(before), { mode: 0o600 });
  return before;
}

async function recordChanges(context: ChangesContext, turn: ChangeRecord, before: Before): Promise<ChangeRecord> {
  const { records } = context;
  // A deleted folder is a change like any other.
  const isGone = !existsSync(turn.folder);
  const place = await placeFor(context, turn.folder);
  const { git, repository, temporary } = place;
  const [own, cached] = [records.folderOf(turn), objectsIn(place.cache)];
  const { refs } = before;
  const [after, inRepository] = await Promise.all([
    isGone ? { rows: [], skipped: [] } : takeSnapshot(place, { last: before, isAfter: true }),
    repository &&
      refs &&
      findRepositoryChange(git, repository, {
        refs,
        index: indexIn(own),
        borrowed: cached,
        history: historyIn(records.objectsOf(turn)),
      })
        .then((change) => ({ repository: change }))
        .catch((thrown) => ({
          problem: `The branches could not be read, and an undo leaves them. ${messageOf(thrown)}`,
        })),
  ]);
  const { changes, uncovered } = compareSnapshots(before, after);
  const [files] = await Promise.all([
    describeChanges(git, changes, { objects: [cached], temporary }),
    copyContents(git, oidsOf(changes), [cached], records.objectsOf(turn)),
  ]);
  return { ...turn, changes, uncovered, files, ...inRepository };
}

/** Closes the turn's record. Without `before`, the app has restarted since. */
export async function snapshotAfter(context: ChangesContext, turn: ChangeRecord, before?: Before): Promise<void> {
  const { records, space } = context;
  const own = records.folderOf(turn);
  let record = turn;
  try {
    // With no first snapshot the prompt was never sent.
    const first = before ?? (existsSync(snapshotIn(own)) ? await readSnapshot(own) : undefined);
    if (first) record = await recordChanges(context, before ? turn : { ...turn, problem: LATE }, first);
  } catch (thrown) {
    record = {
      ...turn,
      problem: `What this turn changed could not be recorded, and cannot be undone. ${messageOf(thrown)}`,
    };
    space.dropCache(turn.folder);
  }
  records.save({ ...record, isOpen: false }, await bytesIn(records.objectsOf(turn)));
  await rename(snapshotIn(own), snapshotIn(records.cacheOf(turn.folder))).catch(() =>
    rm(snapshotIn(own), { force: true }),
  );
  await rm(indexIn(own), { force: true });
}
