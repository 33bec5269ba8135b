import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { range } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Database, openDatabase } from '#electron/storage/database.ts';
import { findDamage } from '#electron/storage/integrity.ts';
import { eraseSetAside, reportsOf } from '#electron/storage/set-aside.ts';
import { checkStores, listDamage } from '#electron/storage/stores.ts';
import { DAMAGE, destroyPageWith } from '../../support/damage.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const SCHEMA = [
  'CREATE TABLE items (seq INTEGER PRIMARY KEY, item TEXT NOT NULL); CREATE TABLE claims (key TEXT PRIMARY KEY) WITHOUT ROWID',
];
const ROWS = 500;
const ROWS_IN_A_PAGE = 20;
const itemOf = (seq: number) => ({ seq, text: `<${seq}>`.padEnd(200, '.') });
const itemsIn = (database: Database) =>
  database.json<{ seq: number }>({ table: 'items', column: 'item' }, 'ORDER BY seq');

function filledStore({ isLarge = false } = {}) {
  const profile = scratchFolder();
  const file = join(profile, 'workspaces', 'one', 'outbox.sqlite');
  const database = openDatabase(file, SCHEMA);
  database.transaction(() => {
    if (isLarge) database.exec('CREATE TABLE ballast AS SELECT zeroblob(9000000)');
    for (const seq of range(ROWS)) {
      database.run('INSERT INTO claims VALUES (?)', `[${seq + 1000}]`.padEnd(200, '.'));
      database.run('INSERT INTO items VALUES (?, ?)', seq, JSON.stringify(itemOf(seq)));
    }
  });
  database.close();
  return { profile, file };
}

test.each([
  ['header', ROWS],
  ['firstPage', ROWS],
  ['lastPageCut', ROWS - ROWS_IN_A_PAGE],
  ['emptied', 0],
  ['replaced', 0],
] as const)('damage (%s) is named and set aside, and %i rows or more are salvaged', (kind, least) => {
  const { profile, file } = filledStore();
  DAMAGE[kind](file);
  const damaged = readFileSync(file);
  const database = openDatabase(file, SCHEMA);

  const items = itemsIn(database);
  expect(items.length).toBeGreaterThanOrEqual(least);
  expect(items).toEqual(items.map(({ seq }) => itemOf(seq)));
  expect(database.run("INSERT INTO items VALUES (9999, '{}')")).toBe(1);
  expect(findDamage(file, true)).toBeUndefined();
  expect(listDamage(profile)).toMatchObject([{ text: expect.stringContaining('The outbox was damaged') }]);
  const copy = join(reportsOf(file)[0].folder, 'outbox.sqlite');
  expect(readFileSync(copy).equals(damaged)).toBe(true);
  expect((statSync(copy).mode | statSync(file).mode) & 0o077).toBe(0);

  eraseSetAside(dirname(file));
  expect(listDamage(profile)).toEqual([]);
});

test('destroyed pages cost only their own rows', () => {
  const seqs = fc.uniqueArray(fc.nat(9), { minLength: 1, maxLength: 3 });
  const property = fc.property(seqs, (places) => {
    const { file } = filledStore();
    for (const place of places) destroyPageWith(file, `<${place * 50 + 25}>`);
    destroyPageWith(file, '[1255]');
    const database = openDatabase(file, SCHEMA);
    expect(itemsIn(database).length).toBeGreaterThanOrEqual(ROWS - places.length * ROWS_IN_A_PAGE);
    expect(database.value('SELECT count(*) FROM claims')).toBeGreaterThanOrEqual(ROWS - ROWS_IN_A_PAGE);
    database.close();
  });
  fc.assert(property, { seed: 3, numRuns: 8 });
});

test('a damaged file of an older format is salvaged, and then migrated', () => {
  const { file } = filledStore();
  destroyPageWith(file, '<255>');
  const database = openDatabase(file, [...SCHEMA, 'UPDATE items SET seq = seq + 1000']);
  expect(database.value('SELECT min(seq) FROM items')).toBe(1000);
});

test('damage that only a later statement meets is repaired then', () => {
  const { file } = filledStore({ isLarge: true });
  destroyPageWith(file, '<255>');
  const database = openDatabase(file, SCHEMA);
  expect(reportsOf(file)).toEqual([]);
  expect(itemsIn(database).length).toBeGreaterThanOrEqual(ROWS - ROWS_IN_A_PAGE);
  expect(reportsOf(file)).toHaveLength(1);
});

test('a transaction that meets damage commits nothing, and works when repeated', () => {
  const { file } = filledStore({ isLarge: true });
  destroyPageWith(file, '<255>');
  const database = openDatabase(file, SCHEMA);
  const write = () =>
    database.transaction(() => {
      database.run("INSERT INTO claims VALUES ('once')");
      database.transaction(() => database.run("INSERT OR REPLACE INTO items VALUES (255, '{}')"));
    }, 'light');
  expect(write).toThrow('malformed');
  expect(write).not.toThrow();
});

test('a check finds damage that opening missed, and has it repaired at the next open', () => {
  const { profile, file } = filledStore({ isLarge: true });
  expect(checkStores(profile)).toEqual([{ file, name: 'The outbox', problem: undefined }]);
  destroyPageWith(file, '<255>');
  expect(checkStores(profile)).toMatchObject([{ problem: expect.any(String) }]);
  openDatabase(file, SCHEMA).close();
  expect(checkStores(profile)).toMatchObject([{ problem: undefined }]);
});

test('an unreadable record is set aside once, and the others are read', () => {
  const { profile, file } = filledStore();
  const database = openDatabase(file, SCHEMA);
  database.run(`UPDATE items SET item = '{"text": "half a thou' WHERE seq = 7`);
  checkStores(profile);
  expect(listDamage(profile)).toHaveLength(1);
  expect(itemsIn(database)).toHaveLength(ROWS - 1);
  expect(reportsOf(file).map(({ folder }) => readFileSync(join(folder, 'record.txt'), 'utf8'))).toEqual([
    '{"text": "half a thou',
  ]);
});
