import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/**
 * Opens a private SQLite file whose commits survive a power cut.
 * Its format version is the number of `migrations` applied: add to the list, and never change a released entry.
 */
export function openDatabase(file: string, migrations: readonly string[]): DatabaseSync {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  const database = new DatabaseSync(file);
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
  const version = Number(database.prepare('PRAGMA user_version').get()?.user_version);
  if (version > migrations.length) {
    database.close();
    throw new Error(`${file} was written by a newer Worklyn Companion. Update the app to open it.`);
  }
  if (version < migrations.length) {
    transaction(database, () => {
      for (const migration of migrations.slice(version)) database.exec(migration);
      database.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }
  return database;
}

/** Commits all of `work` or none of it. Calls may nest. */
export function transaction<Value>(database: DatabaseSync, work: () => Value): Value {
  database.exec('SAVEPOINT work');
  try {
    const value = work();
    database.exec('RELEASE work');
    return value;
  } catch (thrown) {
    // A full disk has already rolled everything back.
    if (database.isTransaction) database.exec('ROLLBACK TO work; RELEASE work');
    throw thrown;
  }
}
