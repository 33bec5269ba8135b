import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';

const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;
/** Reading a larger file whole would hold up the launch. Its damage shows when it is used, backed up or checked. */
const CHECKED_AT_OPEN_BYTES = 8 * 2 ** 20;

const markOf = (file: string): string => `${file}-suspect`;

export function isDamage(thrown: unknown): boolean {
  const { errcode = 0, errstr, message = '' } = Object(thrown);
  const code = errcode & 0xff;
  return code === SQLITE_CORRUPT || code === SQLITE_NOTADB || (errstr && message === 'unsupported file format');
}

/** Reads a database without changing it. */
export function peek<Value>(file: string, read: (connection: DatabaseSync) => Value): Value {
  const connection = new DatabaseSync(file, { readOnly: true, timeout: 5000 });
  try {
    return read(connection);
  } finally {
    connection.close();
  }
}

/** Says what is wrong with the file, if anything. Throws when it cannot be looked at, which is not damage. */
export function findDamage(file: string, isThorough: boolean): string | undefined {
  if (statSync(file).size === 0) return 'the file is empty';
  const sql = isThorough ? 'PRAGMA integrity_check(1)' : "SELECT 'ok' FROM (SELECT count(*) FROM sqlite_schema)";
  try {
    const [verdict] = peek(file, (connection) => Object.values(connection.prepare(sql).get() ?? {}));
    return verdict === 'ok' ? undefined : 'it fails its integrity check';
  } catch (thrown) {
    if (isDamage(thrown)) return (thrown as Error).message;
    throw thrown;
  }
}

/** Has the file read whole when it is next opened, whatever its size. */
export function markSuspect(file: string): void {
  writeFileSync(markOf(file), '', { mode: 0o600 });
}

export function isSuspect(file: string): boolean {
  return existsSync(markOf(file));
}

export function clearSuspicion(file: string): void {
  rmSync(markOf(file), { force: true });
}

export function isDueForThoroughCheck(file: string): boolean {
  return statSync(file).size <= CHECKED_AT_OPEN_BYTES || isSuspect(file);
}
