import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../../storage/database.ts';
import { clearSuspicion, markSuspect } from '../../storage/integrity.ts';
import { removeDatabase, replaceDatabase, salvageRows, storedVersion } from '../../storage/salvage.ts';
import { copyAside, writeReport } from '../../storage/set-aside.ts';
import { IRENE_MIGRATIONS } from '../irene/database.ts';
import { WORKLYN_MIGRATIONS } from '../worklyn/database.ts';
import { KEEP_READABLE_ATOMS, settleRecovered } from '../worklyn/restoring.ts';
import type { Backup } from './archive.ts';
import { backUp, type Places, putBackMissing, rotate } from './back-up.ts';
import { findFault } from './faults.ts';
import { IRENE_DATABASE, IRENE_SESSIONS, PUT_BACK_MARK, UPLOADS, WORKLYN_DATABASE } from './layout.ts';
import { FORGET_ALLOWED_TOOLS, finishRestore } from './restore.ts';

export const MIGRATIONS = { [WORKLYN_DATABASE]: WORKLYN_MIGRATIONS, [IRENE_DATABASE]: IRENE_MIGRATIONS };

async function extractNewest({ archive }: Places, path: string, target: string): Promise<Backup | undefined> {
  for (const backup of archive.list()) {
    const file = backup.files.find((each) => each.path === path);
    if (!file || !(await archive.isIntact(file))) continue;
    await archive.extract(file, target);
    return backup;
  }
  return undefined;
}

/** Rebuilds a database from its newest intact backup, and lays over that what can still be read of the damaged one. */
async function recover(places: Places, path: string, migrations: readonly string[], fault: string): Promise<void> {
  const file = join(places.folder, path);
  const isWorklyn = path === WORKLYN_DATABASE;
  const rebuilt = `${file}-repaired`;
  const aside = copyAside(file);
  removeDatabase(rebuilt);
  const backup = await extractNewest(places, path, rebuilt);
  // The rows of both must be in one format.
  const version = Math.max(storedVersion(rebuilt) ?? 0, storedVersion(file) ?? migrations.length);
  openDatabase(rebuilt, migrations.slice(0, version), { repairs: false }).close();
  salvageRows(file, rebuilt, isWorklyn ? KEEP_READABLE_ATOMS : '');
  const database = openDatabase(rebuilt, migrations, { repairs: false });
  if (isWorklyn) settleRecovered(database);
  else database.exec(FORGET_ALLOWED_TOOLS);
  database.close();
  await putBackMissing(places, backup, isWorklyn ? UPLOADS : IRENE_SESSIONS);

  const source = backup
    ? `It was rebuilt from the backup of ${new Date(backup.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`
    : 'There was no backup, so it was rebuilt from what could be read';
  const later = isWorklyn
    ? ', and what the offline copy has beyond that is put back. Check your latest files and secrets'
    : '';
  if (isWorklyn) writeFileSync(join(places.folder, PUT_BACK_MARK), '', { mode: 0o600, flush: true });
  writeReport(aside, `could not be used (${fault}). ${source}${later}.`);
  replaceDatabase(file, rebuilt);
}

/** Comes before the servers open their databases: finishes a restore, recovers one that is lost, and backs up before a migration. */
export async function prepare(
  places: Places,
  isCreated: boolean,
  formats = MIGRATIONS,
): Promise<{ wasRecovered: boolean }> {
  await finishRestore(places);
  const wasBackedUp = (path: string): boolean =>
    places.archive.list().some(({ files }) => files.some((file) => file.path === path));
  let isMigrationDue = false;
  let wasRecovered = false;
  for (const [path, migrations] of Object.entries(formats)) {
    const file = join(places.folder, path);
    if (!existsSync(file) && !(isCreated && path === WORKLYN_DATABASE) && !wasBackedUp(path)) continue;
    const version = storedVersion(file) ?? migrations.length;
    // Opening it will refuse, and say why.
    if (version > migrations.length) continue;
    if (version < migrations.length) markSuspect(file);
    const fault = findFault(file);
    if (fault) await recover(places, path, migrations, fault);
    else if (version < migrations.length) isMigrationDue = true;
    wasRecovered ||= Boolean(fault);
    clearSuspicion(file);
  }
  if (isMigrationDue) await backUp(places, 'migration').finally(() => rotate(places));
  return { wasRecovered };
}
