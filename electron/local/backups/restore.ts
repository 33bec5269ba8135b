import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { messageOf } from '#shared/result.ts';
import { openDatabase } from '../../storage/database.ts';
import { reportAbout } from '../../storage/set-aside.ts';
import { IRENE_MIGRATIONS } from '../irene/database.ts';
import { openWorklynDatabase } from '../worklyn/database.ts';
import { goBackTo } from '../worklyn/restoring.ts';
import type { Archive, Backup } from './archive.ts';
import { backUp, isWhole, type Places } from './back-up.ts';
import { findFault } from './faults.ts';
import { IRENE_DATABASE, IRENE_FOLDER, PUT_BACK_MARK, RESTORING_MARK, UPLOADS, WORKLYN_DATABASE } from './layout.ts';

/** A tool that was forbidden since the backup must not come back allowed. */
export const FORGET_ALLOWED_TOOLS = 'DELETE FROM allowedTools';

async function findWhole(archive: Archive, id: string): Promise<Backup> {
  const backup = archive.list().find((each) => each.id === id);
  if (!backup) throw new Error('That backup no longer exists.');
  if (!(await isWhole(archive, backup)))
    throw new Error('That backup is damaged, so nothing was restored. Choose another.');
  return backup;
}

/** It can be repeated after it was cut short. */
async function apply({ folder, archive }: Places, backup: Backup): Promise<void> {
  // All that can fail for want of room or of a known format happens apart from the workspace.
  const staged = await archive.scratch();
  for (const file of backup.files) await archive.extract(file, join(staged, file.path));
  for (const { path, target } of backup.links) {
    await mkdir(dirname(join(staged, path)), { recursive: true, mode: 0o700 });
    await symlink(target, join(staged, path));
  }
  const irene = openDatabase(join(staged, IRENE_DATABASE), IRENE_MIGRATIONS);
  irene.exec(FORGET_ALLOWED_TOOLS);
  irene.close();
  const earlier = openWorklynDatabase(join(staged, WORKLYN_DATABASE));
  const present = openWorklynDatabase(join(folder, WORKLYN_DATABASE));
  try {
    await writeFile(join(folder, RESTORING_MARK), backup.id, { mode: 0o600, flush: true });
    await rm(join(folder, PUT_BACK_MARK), { force: true });
    goBackTo(present, earlier);
  } finally {
    earlier.close();
    present.close();
  }

  await mkdir(join(folder, UPLOADS), { recursive: true, mode: 0o700 });
  for (const { path } of backup.files) {
    if (path.startsWith(`${UPLOADS}/`)) await rename(join(staged, path), join(folder, path));
  }
  // Damaged copies are in no backup.
  const damaged = join(IRENE_FOLDER, 'damaged');
  if (existsSync(join(folder, damaged))) await cp(join(folder, damaged), join(staged, damaged), { recursive: true });
  if (existsSync(join(folder, IRENE_FOLDER))) await rename(join(folder, IRENE_FOLDER), join(staged, 'replaced'));
  await rename(join(staged, IRENE_FOLDER), join(folder, IRENE_FOLDER));
  await rm(join(folder, RESTORING_MARK));
}

/** Takes the workspace back to a backup that the user chose. The servers must be stopped. */
export async function restore(places: Places, id: string): Promise<void> {
  const backup = await findWhole(places.archive, id);
  await backUp(places, 'restore');
  await apply(places, backup);
}

/** Tries once, before the servers start: after that, going back would undo new work that is in no backup. */
export async function finishRestore(places: Places): Promise<void> {
  const [mark, database] = [join(places.folder, RESTORING_MARK), join(places.folder, WORKLYN_DATABASE)];
  if (!existsSync(mark)) return;
  try {
    const fault = findFault(database);
    if (fault) throw new Error(fault);
    await apply(places, await findWhole(places.archive, await readFile(mark, 'utf8')));
  } catch (thrown) {
    await rm(mark, { force: true });
    const outcome = `was only partly restored (${messageOf(thrown)}). Restore the backup again, under Settings.`;
    attempt(() => reportAbout(database, outcome));
  }
}
