import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { attempt, memoize } from 'es-toolkit';
import type { z } from 'zod';
import { clearSuspicion, findDamage, isDamage, isDueForThoroughCheck, markSuspect } from './integrity.ts';
import { removeDatabase, replaceDatabase, salvageRows, storedVersion } from './salvage.ts';
import { copyAside, markMade, reportIfMissing, setRecordAside, writeReport } from './set-aside.ts';

/** A backup or a check in another process holds a lock for a moment as it opens the file. */
const BUSY_MS = 2000;

/** A `light` write does not wait for the disk. It survives a kill, and a power cut once a later write has waited. */
export type Weight = 'durable' | 'light';

/** A column that holds JSON. Without a schema, any object is taken to be a `Value`. */
export interface JsonColumn<Value> {
  table: string;
  column: string;
  schema?: z.ZodType<Value>;
}

/** Each statement is prepared once. Values fill its `?` or `?1` marks, and never become part of its text. */
export interface Database {
  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined;
  all<Row>(sql: string, ...values: SQLInputValue[]): Row[];
  iterate<Row>(sql: string, ...values: SQLInputValue[]): Iterable<Row>;
  /** The first column of the first row. */
  value<Value extends string | number>(sql: string, ...values: SQLInputValue[]): Value | undefined;
  /** The readable values of the rows that `clauses` (WHERE, ORDER BY, LIMIT) choose. The others are set aside. */
  json<Value>(source: JsonColumn<Value>, clauses: string, ...values: SQLInputValue[]): Value[];
  /** Gives how many rows it changed. */
  run(sql: string, ...values: SQLInputValue[]): number;
  /** Several statements, with no values. */
  exec(sql: string): void;
  /** Commits all of `work` or none of it. Calls may nest, and then the outermost one's weight holds. */
  transaction<Value>(work: () => Value, weight?: Weight): Value;
  /** Deleted rows stay readable in free pages and in the log until this is called. */
  eraseDeleted(): void;
  isInTransaction(): boolean;
  isOpen(): boolean;
  close(): void;
}

function connect(file: string, migrations: readonly string[]): DatabaseSync {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  const connection = new DatabaseSync(file, { timeout: BUSY_MS });
  try {
    connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
    const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
    if (version > migrations.length) {
      throw new Error(`${file} was written by a newer Worklyn Companion. Update the app to open it.`);
    }
    if (version < migrations.length) {
      atomically(connection, () => {
        for (const migration of migrations.slice(version)) connection.exec(migration);
        connection.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return connection;
  } catch (thrown) {
    connection.close();
    throw thrown;
  }
}

function atomically<Value>(connection: DatabaseSync, work: () => Value): Value {
  connection.exec('SAVEPOINT work');
  try {
    const value = work();
    connection.exec('RELEASE work');
    return value;
  } catch (thrown) {
    // A full disk has already rolled everything back, and after damage SQLite allows only a whole rollback.
    if (connection.isTransaction) connection.exec(isDamage(thrown) ? 'ROLLBACK' : 'ROLLBACK TO work; RELEASE work');
    throw thrown;
  }
}

/** The file is replaced only once its copy is aside and the new one is whole, so a kill or a full disk loses nothing. */
function repairIfDamaged(file: string, migrations: readonly string[]): void {
  const damage = existsSync(file) && findDamage(file, isDueForThoroughCheck(file));
  if (damage) {
    const aside = copyAside(file);
    const repaired = `${file}-repaired`;
    removeDatabase(repaired);
    // Its rows are in the format of its own version, and are migrated afterwards.
    connect(repaired, migrations.slice(0, storedVersion(file))).close();
    salvageRows(file, repaired);
    writeReport(aside, `was damaged (${damage}). What could be read is in use again, and the rest was set aside.`);
    replaceDatabase(file, repaired);
  }
  clearSuspicion(file);
}

function parseRecord<Value>(text: string, schema: z.ZodType<Value> | undefined): Value | undefined {
  const [, value] = attempt(() => JSON.parse(text));
  if (schema) return value === null ? undefined : schema.safeParse(value).data;
  return typeof value === 'object' && value !== null ? value : undefined;
}

/**
 * Opens a private SQLite file whose commits survive a power cut.
 * Its format version is the number of `migrations` applied: add to the list, and never change a released entry.
 *
 * A file that is damaged, now or later, is set aside and rebuilt from what can be read. A statement that met the damage
 * is tried again, while a transaction throws, since only its caller can repeat it. An owner that has a better source
 * than the damaged file passes `repairs: false`. With `isOnlyCopy`, the user is also told of a file that has gone.
 */
export function openDatabase(
  file: string,
  migrations: readonly string[],
  { repairs = true, isOnlyCopy = false } = {},
): Database {
  function open(): DatabaseSync {
    if (repairs) repairIfDamaged(file, migrations);
    return connect(file, migrations);
  }

  function openAfter(thrown: unknown): DatabaseSync {
    if (!repairs || !isDamage(thrown)) throw thrown;
    markSuspect(file);
    return open();
  }

  if (isOnlyCopy) reportIfMissing(file);
  const [fault, opened] = attempt(open);
  let connection = opened ?? openAfter(fault);
  // A full disk must not keep the store shut, and the next launch tries again.
  if (isOnlyCopy) attempt(() => markMade(file));
  let depth = 0;
  let isClosed = false;
  const prepare = memoize((sql: string) => connection.prepare(sql));

  function repairing<Value>(work: () => Value, isRepeatable = true): Value {
    // A repair that a full disk cut short has left it closed.
    if (!isClosed && !connection.isOpen) connection = open();
    depth++;
    try {
      return work();
    } catch (thrown) {
      if (!repairs || depth > 1 || !isDamage(thrown)) throw thrown;
      prepare.cache.clear();
      connection.close();
      connection = openAfter(thrown);
      if (isRepeatable) return work();
      throw thrown;
    } finally {
      depth--;
    }
  }

  function lightly<Value>(work: () => Value): Value {
    connection.exec('PRAGMA synchronous = NORMAL');
    try {
      return atomically(connection, work);
    } finally {
      connection.exec('PRAGMA synchronous = FULL');
    }
  }

  const get = <Row>(sql: string, ...values: SQLInputValue[]): Row | undefined =>
    repairing(() => prepare(sql).get(...values) as Row | undefined);
  const all = <Row>(sql: string, ...values: SQLInputValue[]): Row[] =>
    repairing(() => prepare(sql).all(...values) as Row[]);
  const exec = (sql: string): void => repairing(() => connection.exec(sql));

  return {
    get,
    all,
    exec,
    iterate: <Row>(sql: string, ...values: SQLInputValue[]) => prepare(sql).iterate(...values) as Iterable<Row>,
    value: (sql, ...values) => Object.values(get<object>(sql, ...values) ?? {})[0] ?? undefined,
    json: ({ table, column, schema }, clauses, ...values) =>
      all<{ text: string }>(`SELECT CAST(${column} AS TEXT) AS text FROM ${table} ${clauses}`, ...values).flatMap(
        ({ text }) => {
          const value = parseRecord(text, schema);
          if (value !== undefined) return [value];
          // The record stays in its table too, so a full disk loses nothing here.
          attempt(() => setRecordAside(file, text));
          return [];
        },
      ),
    run: (sql, ...values) => repairing(() => Number(prepare(sql).run(...values).changes)),
    transaction: (work, weight) =>
      repairing(
        () => (weight === 'light' && !connection.isTransaction ? lightly(work) : atomically(connection, work)),
        false,
      ),
    eraseDeleted() {
      exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
    },
    isInTransaction: () => connection.isTransaction,
    isOpen: () => !isClosed,
    close() {
      isClosed = true;
      if (connection.isOpen) connection.close();
    },
  };
}
