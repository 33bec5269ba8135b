import {
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { attempt } from 'es-toolkit';
import { peek } from './integrity.ts';

/** See https://www.sqlite.org/fileformat.html#the_database_header */
const HEADER = { bytes: 100, magic: 'SQLite format 3\0', pageCountAt: 28, userVersionAt: 60 };
const PAGE_BYTES = 4096;
/** More than a page has rows. Past this many failures in a row, the search for the next readable one takes strides. */
const SINGLE_STEPS = 1000;
const MAX_ROWID = 2 ** 40;
const SQLITE_IOERR = 10;
const SQLITE_FULL = 13;

type Row = Record<string, SQLInputValue>;

function readStart(file: string, bytes: number): Buffer {
  const start = Buffer.alloc(bytes);
  const handle = openSync(file, 'r');
  readSync(handle, start);
  closeSync(handle);
  return start;
}

export function removeDatabase(file: string): void {
  for (const suffix of ['-wal', '-shm', '-journal', '']) rmSync(file + suffix, { force: true });
}

/** The old log goes first, or SQLite would replay it into the new file. */
export function replaceDatabase(file: string, replacement: string): void {
  for (const suffix of ['-wal', '-shm']) rmSync(file + suffix, { force: true });
  renameSync(replacement, file);
}

function openForgivingly(file: string): DatabaseSync | undefined {
  const connection = new DatabaseSync(file, { defensive: false });
  // With `writable_schema`, SQLite reads on in a file that is shorter than its header says.
  const [, tables] = attempt(() => {
    connection.exec('PRAGMA writable_schema = ON');
    return connection.prepare('SELECT name FROM sqlite_schema').all();
  });
  if (tables?.length) return connection;
  connection.close();
  return undefined;
}

/** Opens a scratch copy. If its start is destroyed, it borrows the header, and then the first page, of `model`. */
function openCopy(damaged: string, copy: string, model: string): DatabaseSync | undefined {
  for (const borrowedBytes of [0, HEADER.bytes, PAGE_BYTES]) {
    removeDatabase(copy);
    for (const suffix of ['', '-wal']) if (existsSync(damaged + suffix)) copyFileSync(damaged + suffix, copy + suffix);
    const start = readStart(model, PAGE_BYTES).fill(0, HEADER.pageCountAt, HEADER.pageCountAt + 4);
    const handle = openSync(copy, 'r+');
    writeSync(handle, start, 0, borrowedBytes, 0);
    closeSync(handle);
    const connection = openForgivingly(copy);
    if (connection) return connection;
  }
  return undefined;
}

/** Gives false when damage ended the reading. */
function readUntilDamage(source: DatabaseSync, sql: string, take: (row: Row) => void): boolean {
  const [, rows] = attempt(() => source.prepare(sql).iterate());
  while (rows) {
    const [, next] = attempt(() => rows.next());
    if (!next) break;
    if (next.done) return true;
    take(next.value);
  }
  return false;
}

function copyTable(source: DatabaseSync, target: DatabaseSync, table: string, hasRowid: boolean): void {
  const columnsIn = (connection: DatabaseSync): string[] =>
    connection
      .prepare('SELECT name FROM pragma_table_info(?) ORDER BY pk = 0, pk')
      .all(table)
      .map(({ name }) => `"${name}"`);
  const present = attempt(() => columnsIn(source))[1] ?? [];
  const columns = [...(hasRowid ? ['rowid'] : []), ...columnsIn(target).filter((name) => present.includes(name))];
  if (present.length === 0) return;
  const select = `SELECT ${columns.map((name, index) => `${name} AS c${index}`)} FROM "${table}"`;
  const insert = target.prepare(`INSERT OR REPLACE INTO "${table}" (${columns}) VALUES (${columns.map(() => '?')})`);
  let lastRowid = -1;
  function take(row: Row): void {
    lastRowid = Math.max(lastRowid, Number(row.c0));
    const [refusal] = attempt(() => insert.run(...Object.values(row)));
    // A garbled row is left out, but a full disk must end the salvage.
    if ([SQLITE_IOERR, SQLITE_FULL].includes(Object(refusal).errcode & 0xff)) throw refusal;
  }

  if (readUntilDamage(source, `${select} NOT INDEXED`, take)) return;
  for (let failures = 0; hasRowid && lastRowid < MAX_ROWID; ) {
    const from = lastRowid;
    if (readUntilDamage(source, `${select} WHERE rowid > ${from}`, take)) return;
    failures = lastRowid === from ? failures + 1 : 0;
    lastRowid += Math.ceil(1.01 ** Math.max(0, failures - SINGLE_STEPS));
  }
  readUntilDamage(source, `${select} ORDER BY 1 DESC`, take);
}

/** The format version of a file that may be damaged, if it still has one. */
export function storedVersion(file: string): number | undefined {
  if (!existsSync(file) || statSync(file).size === 0) return undefined;
  const header = readStart(file, HEADER.bytes);
  const [, version] = attempt(() => peek(file, (connection) => connection.prepare('PRAGMA user_version').get()));
  if (version?.user_version) return Number(version.user_version);
  return (header.toString('latin1').startsWith(HEADER.magic) && header.readInt32BE(HEADER.userVersionAt)) || undefined;
}

/** Writes every row that can still be read from `damaged` into the same table of `targetFile`, over any that it has. */
export function salvageRows(damaged: string, targetFile: string, setUpSql = ''): void {
  const copy = `${targetFile}-source`;
  const source = existsSync(damaged) ? openCopy(damaged, copy, targetFile) : undefined;
  const target = new DatabaseSync(targetFile, { enableForeignKeyConstraints: false });
  try {
    if (!source) return;
    target.exec(`${setUpSql}; BEGIN`);
    const tables = "SELECT name, wr FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    for (const { name, wr } of target.prepare(tables).all()) copyTable(source, target, String(name), !wr);
    target.exec('COMMIT');
  } finally {
    target.close();
    source?.close();
    removeDatabase(copy);
  }
}
