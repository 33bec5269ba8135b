import { EventEmitter } from 'node:events';
import { isEmptyObject, isEqual, omit, pick } from 'es-toolkit';
import { MERGE_METADATA } from '#shared/outbox/text-writes.ts';
import { PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import type { Database } from '../../storage/database.ts';
import { createAccess, type Roles } from './atoms/access.ts';
import { createFeed } from './atoms/feed.ts';
import { type AtomRow, atomOf, findRow, nextWriteTime, type OwnedAtom, saveAtom } from './atoms/store.ts';
import { DEFAULT_LIMITS } from './limits.ts';

const SETTLE_BURIALS = `
  UPDATE atoms SET buried = NOT buried WHERE buried != (id IN (
    WITH RECURSIVE tree (id) AS (
      SELECT id FROM atoms WHERE deleted UNION SELECT atoms.id FROM tree JOIN atoms ON atoms.parent = tree.id
    ) SELECT id FROM tree
  ))`;

/** Keeps a garbled atom of a damaged database from replacing the backup's. */
export const KEEP_READABLE_ATOMS = `
  CREATE TEMP TRIGGER readable BEFORE INSERT ON atoms WHEN NOT json_valid(NEW.body) BEGIN SELECT RAISE(IGNORE); END`;

/**
 * Makes a database that was pieced together agree with itself. Its feeds start again, which is how each client learns
 * that something may be lost. An errand that was open may have run since, so none is handed over again.
 */
export function settleRecovered(database: Database): void {
  database.transaction(() => {
    database.exec(`
      DELETE FROM feed;
      UPDATE accounts SET head = 0;
      DELETE FROM members;
      INSERT OR IGNORE INTO members SELECT value, atoms.id FROM atoms, json_each(body, '$.parents');
      ${SETTLE_BURIALS};
      DELETE FROM runs WHERE NOT json_valid(body);
      DELETE FROM devices WHERE NOT json_valid(body);
      DELETE FROM answers WHERE NOT json_valid(answer)`);
    database.run(
      `UPDATE runs SET status = 'interrupted', body = json_set(body, '$.status', 'interrupted', '$.endedAt', ?)
       WHERE status IN ('waiting', 'running')`,
      new Date().toISOString(),
    );
  });
}

function readersOfAll(database: Database): Map<string, Roles> {
  const access = createAccess(database);
  const sql = 'SELECT id, owner FROM atoms WHERE NOT buried AND type != ?';
  return new Map(database.all<AtomRow>(sql, PRIVATE_TYPE).map((row) => [row.id, access.rolesOn(row)]));
}

/** An app that finds its latest edit missing from a text's record of writes takes it for crossed, and writes it again. */
function withWritesOf({ metadata = {} }: OwnedAtom, atom: OwnedAtom): OwnedAtom {
  const writes = pick(metadata, MERGE_METADATA);
  return isEmptyObject(writes) ? atom : { ...atom, metadata: { ...atom.metadata, ...writes } };
}

/** The atoms to write so that `present` shows what `earlier` did. Those made since go to the deleted ones. */
function differences(present: Database, earlier: Database): OwnedAtom[] {
  const atoms: OwnedAtom[] = [];
  for (const row of earlier.iterate<AtomRow>('SELECT id, body FROM atoms')) {
    const now = findRow(present, row.id);
    if (now?.body === row.body) continue;
    const wanted = now ? withWritesOf(atomOf(now), atomOf(row)) : atomOf(row);
    if (!now || !isEqual(omit(atomOf(now), ['updated']), omit(wanted, ['updated']))) atoms.push(wanted);
  }
  for (const row of present.iterate<AtomRow & { src: string | null }>(
    'SELECT id, owner, parent, src, deleted, body FROM atoms',
  )) {
    if (findRow(earlier, row.id)) continue;
    const isUnderNew = row.parent !== null && !findRow(earlier, row.parent) && findRow(present, row.parent);
    const needsDeleting = !row.deleted && !isUnderNew;
    // A deleted atom that kept its `src` would stand in the way of the same import or message later.
    if (needsDeleting || row.src !== null)
      atoms.push({ ...omit(atomOf(row), ['src']), ...(needsDeleting && { deleted: true }) });
  }
  return atoms;
}

/**
 * Writes the atoms of `earlier` as new changes, so that to every client a restore is an edit and never a loss that it
 * should undo. Accounts, sharing, errands and answered `opId`s stay as they are now: nothing is shared or run again.
 */
export function goBackTo(present: Database, earlier: Database): void {
  const feed = createFeed({ database: present, events: new EventEmitter(), limits: DEFAULT_LIMITS, now: Date.now });
  present.transaction(() => {
    const atoms = differences(present, earlier);
    const before = readersOfAll(present);
    // Two atoms may have swapped their `src`.
    for (const { id } of atoms) present.run('UPDATE atoms SET src = NULL WHERE id = ?', id);
    const times = new Map(
      [...new Set(atoms.map(({ ownerId }) => ownerId))].map((owner) => [
        owner,
        nextWriteTime(present, owner, Date.now()),
      ]),
    );
    for (const atom of atoms) saveAtom(present, { ...atom, updated: times.get(atom.ownerId) ?? atom.updated });
    present.exec(`${SETTLE_BURIALS}; DELETE FROM sample`);
    for (const { atom, text } of earlier.iterate<{ atom: string; text: string }>('SELECT atom, text FROM sample')) {
      present.run('INSERT INTO sample VALUES (?, ?)', atom, text);
    }

    const after = readersOfAll(present);
    const written = new Set(atoms.map(({ id }) => id));
    const entries = [...new Set([...written, ...before.keys(), ...after.keys()])].flatMap((atom) => {
      const [was, is] = [before.get(atom), after.get(atom)];
      return [...new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])])]
        .filter((account) => written.has(atom) || was?.get(account) !== is?.get(account))
        .map((account) => ({ account, atom }));
    });
    feed.append(entries);
  });
}
