import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { openDatabase } from '#electron/storage/database.ts';
import { openJsonFile, UnreadableFileError } from '#electron/storage/json-file.ts';
import { reportsOf } from '#electron/storage/set-aside.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const format = { version: 1, schema: z.object({ name: z.string() }), initial: { name: 'default' } };

test('a settings file saved with a BOM and CRLF reads the same', () => {
  const file = join(scratchFolder(), 'settings.json');
  writeFileSync(file, '\uFEFF{\r\n"version": 1,\r\n"name": "mine"\r\n}\r\n');
  expect(openJsonFile(file, format).getState()).toEqual({ name: 'mine' });
});

test.each(['', '{"name": "mi', '{"version":1,"name":7}', '{"version":2,"name":"mine"}'])(
  '%j is refused and kept',
  (text) => {
    const file = join(scratchFolder(), 'settings.json');
    writeFileSync(file, text);
    expect(() => openJsonFile(file, format)).toThrow(UnreadableFileError);
    expect(readFileSync(file, 'utf8')).toBe(text);
  },
);

test.each([
  ['{"version":1,"notes":["kept",7]}', ['kept']],
  ['{"version":1,"notes":["ke', []],
])('the journal %s is set aside, and its readable entries are kept', (text, notes) => {
  const file = join(scratchFolder(), 'journal.json');
  const journal = {
    version: 1,
    schema: z.object({ notes: z.array(z.string()) }),
    initial: { notes: [] },
    salvages: true,
  };
  writeFileSync(file, text);
  expect(openJsonFile(file, journal).getState()).toEqual({ notes });
  expect(openJsonFile(file, journal).getState()).toEqual({ notes });
  expect(reportsOf(file).map(({ folder }) => readFileSync(join(folder, 'journal.json'), 'utf8'))).toEqual([text]);
});

test('a database is migrated with its rows, and refused by an older release', () => {
  const file = join(scratchFolder(), 'data.sqlite');
  const first = ["CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"];
  openDatabase(file, first).close();
  const migrated = openDatabase(file, [...first, 'ALTER TABLE notes ADD pinned DEFAULT 0']);
  expect(migrated.all('SELECT * FROM notes')).toEqual([{ text: 'kept', pinned: 0 }]);
  migrated.close();
  expect(() => openDatabase(file, first)).toThrow('newer Worklyn Companion');
});

test('a write that fills the disk names the cause, and leaves what was there', () => {
  const database = openDatabase(join(scratchFolder(), 'data.sqlite'), ['CREATE TABLE notes (text)']);
  const insert = (text: string) => database.run('INSERT INTO notes VALUES (?)', text);
  insert('kept');
  database.exec('PRAGMA max_page_count = 4');
  expect(() => database.transaction(() => [insert('small'), insert('x'.repeat(100_000))])).toThrow('disk is full');
  expect(database.all('SELECT text FROM notes')).toEqual([{ text: 'kept' }]);
});
