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

/** Atoms of these types are shown only within their parent. */
const DEPENDENT_TYPES: ReadonlySet<string> = new Set(['message', 'contact']);

/**
 * The user's own work stays: a sample item that they rewrote or that holds a message or contact of theirs, and whatever
 * they put under or into one that goes.
 */
export function removeSample(backend: Backend): void {
  const { database } = backend;
  const change = (id: string, edit: Omit<Edit, 'id' | 'type'>): void => {
    const row = findRow(database, id);
    if (row && !row.buried) writeAtom(backend, { account: row.owner }, { id, type: row.type, ...edit });
  };
  database.transaction(() => {
    // Children first, so that a message which has to stay keeps its thread in turn.
    const rows = database.all<AtomRow & { text: string }>(
      'SELECT id, body, text FROM sample JOIN atoms ON id = atom ORDER BY seq DESC',
    );
    const going = new Set(rows.filter((row) => textOf(atomOf(row)) === row.text).map(({ id }) => id));
    const staying = (atoms: string, holder: string): Pick<AtomRow, 'id' | 'type'>[] =>
      database.all<AtomRow>(`SELECT id, type FROM ${atoms} AND NOT buried`, holder).filter(({ id }) => !going.has(id));
    const children = (holder: string) => staying('atoms WHERE parent = ?', holder);
    const members = (holder: string) => staying('members JOIN atoms ON id = member WHERE container = ?', holder);

    for (const holder of going)
      if (children(holder).some(({ type }) => DEPENDENT_TYPES.has(type))) going.delete(holder);
    for (const { id } of rows) if (!going.has(id)) change(id, { unset: ['metadata.sample'], quiet: true });
    for (const holder of going) {
      for (const { id } of children(holder)) change(id, { unset: ['parent'] });
      for (const { id } of members(holder)) change(id, { leave: [holder] });
    }
    for (const id of going) change(id, { set: { deleted: true } });
    database.run('DELETE FROM sample');
  });
}
