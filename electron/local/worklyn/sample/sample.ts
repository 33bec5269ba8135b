import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'atomically';
import type { Atom } from '#shared/worklyn/atom.ts';
import { newToken } from '../../http/guard.ts';
import { saveAccount } from '../accounts.ts';
import { setGrant } from '../atoms/grants.ts';
import { type AtomRow, atomOf, findRow } from '../atoms/store.ts';
import { type Edit, writeAtom } from '../atoms/write.ts';
import type { Backend } from '../backend.ts';
import { fileOf, keyOf } from '../files/bucket.ts';
import { sampleContent } from './content.ts';

const TEAMMATE = 'Sample teammate';

function textOf({ name, content }: Atom): string {
  return JSON.stringify([name, content]);
}

export function hasSample({ database }: Backend): boolean {
  return database.get('SELECT 1 FROM sample') !== undefined;
}

export function addSample(backend: Backend, account: string): void {
  if (hasSample(backend)) return;
  const { database } = backend;
  const copy = randomUUID().slice(0, 8);
  const { own, shared, file } = sampleContent(backend.now(), (name) => `sample-${copy}-${name}`);
  const write = (writer: string, edit: Edit): void => {
    const { atom } = writeAtom(
      backend,
      { account: writer },
      { ...edit, set: { ...edit.set, 'metadata.sample': true } },
    );
    database.run('INSERT INTO sample VALUES (?, ?)', atom.id, textOf(atom));
  };
  database.transaction(() => {
    saveAccount(backend, { userId: TEAMMATE, token: newToken() });
    for (const edit of own) write(account, edit);
    for (const edit of shared) write(TEAMMATE, edit);
    if (shared[0]) setGrant(backend, shared[0].id, account, 'viewer');
    writeFileSync(fileOf(backend, keyOf(account, file.id)), file.text, { mode: 0o600 });
  });
}

/** The user's own words stay: an item that they rewrote, and whatever they put under one that goes. */
export function removeSample(backend: Backend): void {
  const { database } = backend;
  const change = (id: string, edit: Pick<Edit, 'set' | 'unset' | 'quiet'>): void => {
    const row = findRow(database, id);
    if (row && !row.buried) writeAtom(backend, { account: row.owner }, { id, type: row.type, ...edit });
  };
  database.transaction(() => {
    const rows = database.all<AtomRow & { text: string }>('SELECT id, body, text FROM sample JOIN atoms ON id = atom');
    const going = new Set(rows.filter((row) => textOf(atomOf(row)) === row.text).map(({ id }) => id));
    const staying = (sql: string, holder: string): string[] =>
      database.all<{ id: string }>(sql, holder).flatMap(({ id }) => (going.has(id) ? [] : id));
    for (const { id } of rows) if (!going.has(id)) change(id, { unset: ['metadata.sample'], quiet: true });
    for (const holder of going) {
      for (const id of staying('SELECT id FROM atoms WHERE parent = ?', holder)) change(id, { unset: ['parent'] });
    }
    for (const id of going) change(id, { set: { deleted: true } });
    database.run('DELETE FROM sample');
  });
}
