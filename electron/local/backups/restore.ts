import { existsSync } from 'node:fs';
import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { openDatabase } from '../../storage/database.ts';
import { IRENE_MIGRATIONS } from '../irene/database.ts';
import { openWorklynDatabase } from '../worklyn/database.ts';
import { goBackTo } from '../worklyn/restoring.ts';
import { backUp, isWhole, type Places } from './back-up.ts';
import { IRENE_DATABASE, IRENE_FOLDER, PUT_BACK_MARK, UPLOADS, WORKLYN_DATABASE } from './layout.ts';
import { FORGET_ALLOWED_TOOLS } from './recover.ts';

/** Takes the workspace back to a backup that the user chose. The servers must be stopped. */
export async function restore(places: Places, id: string): Promise<void> {
  const { folder, archive } = places;
  const backup = archive.list().find((each) => each.id === id);
  if (!backup) throw new Error('That backup no longer exists.');
  if (!(await isWhole(archive, backup)))
    throw new Error('That backup is damaged, so nothing was restored. Choose another.');
  await backUp(places, 'restore');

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
  if (existsSync(join(folder, damaged))) await rename(join(folder, damaged), join(staged, damaged));
  if (existsSync(join(folder, IRENE_FOLDER))) await rename(join(folder, IRENE_FOLDER), join(staged, 'replaced'));
  await rename(join(staged, IRENE_FOLDER), join(folder, IRENE_FOLDER));
}
