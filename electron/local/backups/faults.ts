import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { findDamage, isDueForThoroughCheck, peek } from '../../storage/integrity.ts';
import { unreadableRecords } from '../../storage/stores.ts';
import { WORKLYN_DATABASE } from './layout.ts';

/** Atoms are never removed, only marked as deleted, so an account that has written has some. */
const IS_IN_USE = `SELECT 1 FROM accounts GROUP BY NULL HAVING max(head) = 0 OR EXISTS (SELECT 1 FROM atoms)`;
const HAS_TABLES = "SELECT 1 FROM sqlite_schema WHERE name IN ('accounts', 'atoms') GROUP BY NULL HAVING count(*) = 2";

/** Says why one of the workspace's databases cannot be used as it is, if it cannot. */
export function findFault(
  file: string,
  isThorough = existsSync(file) && isDueForThoroughCheck(file),
): string | undefined {
  if (!existsSync(file)) return 'the file is missing';
  const damage = findDamage(file, isThorough);
  if (damage || basename(file) !== WORKLYN_DATABASE) return damage;
  const holds = (sql: string): boolean => peek(file, (connection) => connection.prepare(sql).get() !== undefined);
  if (!holds(HAS_TABLES) || !holds(IS_IN_USE)) return 'it has been emptied';
  return isThorough && unreadableRecords(file).length > 0 ? 'an item in it is unreadable' : undefined;
}
