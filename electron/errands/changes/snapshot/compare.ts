import { sortBy } from 'es-toolkit';
import { type Change, type Entry, MAX_FILE_BYTES, REPOSITORY, type Uncovered } from '#shared/ipc/changes.ts';
import { isPlaceholderName } from '../../../agents/confinement/placeholders.ts';
import { isFolder, isKept, parentsOf } from '../entries.ts';
import { entryOf, type Row } from './rows.ts';
import type { Snapshot } from './snapshot.ts';

const MAX_UNCOVERED = 200;

function differs(one: Row, other: Row): boolean {
  return one[1] !== other[1] || one[4] !== other[4] || (!one[4] && one[3] !== other[3]);
}

function findChanges(before: Snapshot, after: Snapshot): Change[] {
  const gone = new Map<string, Row>();
  for (const row of before.rows) gone.set(row[0], row);
  const changes: Change[] = [];
  for (const row of after.rows) {
    const old = gone.get(row[0]);
    gone.delete(row[0]);
    if (!old || differs(old, row)) changes.push({ path: row[0], before: old && entryOf(old), after: entryOf(row) });
  }
  // What lies in a folder that can no longer be listed is not known to be gone.
  const unlisted = new Set(after.skipped.map(([path]) => path));
  for (const [path, row] of gone) {
    if (!parentsOf(path).some((parent) => unlisted.has(parent) && !gone.has(parent))) {
      changes.push({ path, before: entryOf(row) });
    }
  }
  return changes;
}

/** A sandbox's placeholder is empty, and only ever comes or goes. */
function withoutPlaceholders(changes: Change[]): Change[] {
  const isEmpty = (entry?: Entry): boolean => entry?.size === 0;
  const looksLikeOne = ({ path, before, after }: Change): boolean =>
    isPlaceholderName(path) && (before ? !after && isEmpty(before) : isEmpty(after));
  const inUse = new Set(changes.flatMap((change) => (looksLikeOne(change) ? [] : parentsOf(change.path))));
  return changes.filter((change) => !looksLikeOne(change) || inUse.has(change.path));
}

function findUncovered(before: Snapshot, after: Snapshot, changes: Change[]): Uncovered[] {
  const [earlier, later] = [before, after].map(
    ({ skipped }) => new Map(skipped.map(([path, , stamp]) => [path, stamp])),
  ) as [Map<string, number>, Map<string, number>];
  const found = new Map<string, Uncovered>();
  for (const [path, reason] of [...after.skipped, ...before.skipped]) {
    const isTouched = earlier.get(path) !== later.get(path);
    const isOwnRepository = path === REPOSITORY && !isTouched;
    if (!isOwnRepository && !isPlaceholderName(path)) found.set(path, { path, reason, isTouched });
  }
  const touched = new Set(changes.map(({ path }) => path));
  for (const row of before.rows) {
    if (row[4] || isFolder(entryOf(row))) continue;
    const [path, , size] = row;
    found.set(path, { path, reason: size > MAX_FILE_BYTES ? 'large' : 'notKept', isTouched: touched.has(path) });
  }
  return sortBy([...found.values()], [({ isTouched }) => !isTouched, 'path']).slice(0, MAX_UNCOVERED);
}

/** Every change that it gives can be undone. The others are among the uncovered. */
export function compareSnapshots(before: Snapshot, after: Snapshot): { changes: Change[]; uncovered: Uncovered[] } {
  const all = withoutPlaceholders(findChanges(before, after));
  const changes = all.filter((change) => isKept(change.before));
  return { changes: sortBy(changes, ['path']), uncovered: findUncovered(before, after, all) };
}
