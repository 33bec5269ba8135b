import { chmod, mkdir, rmdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { sortBy } from 'es-toolkit';
import type { Change, Entry } from '#shared/ipc/changes.ts';
import { isFolder, isSame } from '../entries.ts';
import { readContents } from '../objects.ts';
import { startPace } from '../pace.ts';
import type { Workplace } from '../workplace.ts';
import { lookInto, PERMISSIONS, putFile, refuseLinksTo } from './disk.ts';

const BATCH_BYTES = 32 * 2 ** 20;
const OWNER_MAY_ALL = 0o700;

export interface Unapplied {
  /** They could not be written, or were changed again meanwhile. */
  failed: string[];
  /** Folders that stay, because they hold something else too. */
  stillInUse: string[];
}

/** A file replaces a file in one step. Between a file and a folder there is a moment with neither. */
const changesKind = ({ before, after }: Change): boolean => !after || isFolder(before) !== isFolder(after);
const permissionsOf = (entry?: Entry): number => (entry?.mode ?? 0) & PERMISSIONS;

function* inBatches(changes: Change[]): Generator<Change[]> {
  let [batch, bytes]: [Change[], number] = [[], 0];
  for (const change of changes) {
    batch.push(change);
    bytes += change.after?.size ?? 0;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}

/** Brings each path from `before` to `after`, and leaves alone one that is at neither. It can be repeated after a kill. */
export async function applyFiles({ git, folder }: Workplace, all: Change[], objects: string): Promise<Unapplied> {
  const [failed, stillInUse] = [new Set<string>(), new Set<string>()];
  const [look, pace] = [lookInto(folder), startPace()];
  const due: Change[] = [];
  for (const change of sortBy(all, ['path'])) {
    const { path, before, after } = change;
    const now = look(path).entry;
    const isMidway = (!now && changesKind(change)) || (isFolder(now) && (isFolder(before) || isFolder(after)));
    if (pace.isDue()) await pace.rest();
    if (isSame(now, after) && !isFolder(now)) continue;
    if (isSame(now, before) || isMidway) due.push({ ...change, before: now });
    else failed.add(path);
  }

  async function at({ path }: Change, work: (file: string) => Promise<unknown>): Promise<void> {
    if (failed.has(path)) return;
    const file = join(folder, path);
    await refuseLinksTo(file)
      .then(() => work(file))
      .catch(() => failed.add(path));
  }

  for (const change of due.filter(({ before }) => isFolder(before))) {
    await at(change, (file) => chmod(file, permissionsOf(change.before) | OWNER_MAY_ALL));
  }
  for (const change of due.filter((each) => each.before && changesKind(each)).reverse()) {
    const keep = (): unknown => (change.after ? failed : stillInUse).add(change.path);
    await at(change, (file) => (isFolder(change.before) ? rmdir(file).catch(keep) : unlink(file)));
  }
  const folders = due.filter(({ after }) => isFolder(after));
  for (const change of folders) await at(change, (file) => mkdir(file, { recursive: true }));
  for (const batch of inBatches(due.filter(({ after }) => after?.oid))) {
    const oids = batch.map(({ after }) => after?.oid ?? '');
    const contents = await readContents(git, oids, [objects]);
    for (const [index, change] of batch.entries()) {
      await at(change, (file) => putFile(file, change.after as Entry, contents[index] as Buffer));
    }
  }
  for (const change of folders.reverse()) await at(change, (file) => chmod(file, permissionsOf(change.after)));
  return { failed: [...failed], stillInUse: [...stillInUse] };
}
