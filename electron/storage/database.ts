import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { attempt, memoize } from 'es-toolkit';
import type { z } from 'zod';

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
  /** The readable values of the rows that `clauses` (WHERE, ORDER BY, LIMIT) choose. */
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

function wrap(connection: DatabaseSync): Database {
  const prepare = memoize((sql: string) => connection.prepare(sql));

  function atomically<Value>(work: () => Value): Value {
    connection.exec('SAVEPOINT work');
    try {
      const value = work();
      connection.exec('RELEASE work');
      return value;
    } catch (thrown) {
      // A full disk has already rolled everything back.
      if (connection.isTransaction) connection.exec('ROLLBACK TO work; RELEASE work');
      throw thrown;
    }
  }

  return {
    get: <Row>(sql: string, ...values: SQLInputValue[]) => prepare(sql).get(...values) as Row | undefined,
    all: <Row>(sql: string, ...values: SQLInputValue[]) => prepare(sql).all(...values) as Row[],
    iterate: <Row>(sql: string, ...values: SQLInputValue[]) => prepare(sql).iterate(...values) as Iterable<Row>,
    value: <Value>(sql: string, ...values: SQLInputValue[]) =>
      (Object.values(prepare(sql).get(...values) ?? {})[0] ?? undefined) as Value | undefined,
    json: <Value>({ table, column, schema }: JsonColumn<Value>, clauses: string, ...values: SQLInputValue[]) =>
      prepare(`SELECT ${column} AS text FROM ${table} ${clauses}`)
        .all(...values)
        .flatMap(({ text }) => {
          const [, value] = attempt(() => (schema ? schema.parse(JSON.parse(`${text}`)) : JSON.parse(`${text}`)));
          return value === null ? [] : [value as Value];
        }),
    run: (sql, ...values) => Number(prepare(sql).run(...values).changes),
    exec: (sql) => connection.exec(sql),
    transaction(work, weight = 'durable') {
      if (weight === 'durable' || connection.isTransaction) return atomically(work);
      connection.exec('PRAGMA synchronous = NORMAL');
      try {
        return atomically(work);
      } finally {
        connection.exec('PRAGMA synchronous = FULL');
      }
    },
    eraseDeleted: () => connection.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)'),
    isInTransaction: () => connection.isTransaction,
    isOpen: () => connection.isOpen,
    close: () => connection.close(),
  };
}

/**
 * Opens a private SQLite file whose commits survive a power cut.
 * Its format version is the number of `migrations` applied: add to the list, and never change a released entry.
 */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  const database = wrap(new DatabaseSync(file));
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
  const version = database.value<number>('PRAGMA user_version') ?? 0;
  if (version > migrations.length) {
    database.close();
    throw new Error(`${file} was written by a newer Worklyn Companion. Update the app to open it.`);
  }
  if (version < migrations.length) {
    database.transaction(() => {
      for (const migration of migrations.slice(version)) database.exec(migration);
      database.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }
  return database;
}
