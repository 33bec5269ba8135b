import { partition, uniqBy } from 'es-toolkit';
import { type Backup, bytesOf } from './archive.ts';

const DAY_MS = 24 * 60 * 60_000;

export const KEPT = { latest: 6, days: 7, weeks: 4, notAutomatic: 10, olderBytes: 2 * 2 ** 30 };

/** Takes and gives backups newest first. The newest always stays, and the others add at most `olderBytes` to it. */
export function backupsToKeep(all: Backup[], olderBytes = KEPT.olderBytes): Backup[] {
  const [automatic, others] = partition(all, ({ reason }) => reason === 'automatic');
  const lastOfEach = (periodMs: number): Backup[] => uniqBy(automatic, ({ at }) => Math.floor(at / periodMs));
  // In order of worth, for when there is no room for all.
  const wanted = new Set([
    ...others.slice(0, KEPT.notAutomatic),
    ...lastOfEach(DAY_MS).slice(0, KEPT.days),
    ...lastOfEach(7 * DAY_MS).slice(0, KEPT.weeks),
    ...automatic.slice(0, KEPT.latest),
  ]);
  const kept = all.slice(0, 1);
  const limit = bytesOf(kept) + olderBytes;
  for (const backup of wanted) if (bytesOf([...kept, backup]) <= limit) kept.push(backup);
  return all.filter((backup) => kept.includes(backup));
}
