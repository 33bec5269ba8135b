import type { Atom } from '#shared/worklyn/atom.ts';
import type { Database } from '../../../storage/database.ts';

export interface AtomRow {
  id: string;
  type: string;
  owner: string;
  parent: string | null;
  updated: number;
  expires: number | null;
  deleted: number;
  /** Deleted, or inside a deleted tree. */
  buried: number;
  /** The atom as JSON, with no `role`. */
  body: string;
}

export type OwnedAtom = Atom & { ownerId: string };

export const ROW_COLUMNS = 'id, type, owner, parent, updated, expires, deleted, buried, body';

export function findRow(database: Database, id: string): AtomRow | undefined {
  return database.get(`SELECT ${ROW_COLUMNS} FROM atoms WHERE id = ?`, id);
}

export function findRowBySrc(database: Database, owner: string, src: string): AtomRow | undefined {
  return database.get(`SELECT ${ROW_COLUMNS} FROM atoms WHERE owner = ? AND src = ?`, owner, src);
}

export function atomOf({ body }: Pick<AtomRow, 'body'>): OwnedAtom {
  return JSON.parse(body);
}

/** Adds `role` to the stored text, so that serving an atom never means parsing it. */
export function jsonWithRole({ body }: AtomRow, role: string): string {
  return `${body.slice(0, -1)},"role":"${role}"}`;
}

/** Writes the atom's own row and its memberships. `buried` is left to `settleBurial`. */
export function saveAtom(database: Database, atom: OwnedAtom): void {
  const { id, type, ownerId, parent = null, src = null, expiresAt, parents = [] } = atom;
  const times = [Date.parse(atom.created), Date.parse(atom.updated), expiresAt ? Date.parse(expiresAt) : null];
  database.run(
    `INSERT INTO atoms (id, type, owner, parent, src, created, updated, expires, deleted, body, buried)
     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 0)
     ON CONFLICT (id) DO UPDATE SET parent = ?4, src = ?5, created = ?6, updated = ?7, expires = ?8, deleted = ?9, body = ?10`,
    ...[id, type, ownerId, parent, src, ...times, Number(atom.deleted === true), JSON.stringify(atom)],
  );
  database.run('DELETE FROM members WHERE member = ?', id);
  for (const container of parents) database.run('INSERT INTO members VALUES (?, ?)', container, id);
}

/** Buries or digs up the tree under `id`, short of the branches that were deleted in their own right. */
export function settleBurial(database: Database, id: string, isBuried: boolean): void {
  database.run(
    `WITH RECURSIVE tree (id) AS (
       SELECT ?1 UNION ALL SELECT atoms.id FROM tree JOIN atoms ON atoms.parent = tree.id WHERE NOT deleted
     ) UPDATE atoms SET buried = ?2 WHERE id IN tree`,
    ...[id, Number(isBuried)],
  );
}

/** Whether `id` is `root` or sits anywhere under it. */
export function isWithin(database: Database, id: string, root: string): boolean {
  const sql = `WITH RECURSIVE chain (id) AS (SELECT ?1 UNION SELECT parent FROM chain JOIN atoms USING (id))
    SELECT 1 FROM chain WHERE id = ?2`;
  return database.get(sql, id, root) !== undefined;
}

/** Later than every earlier write of this owner, so that a kept `after` cursor and an ETag miss nothing. */
export function nextWriteTime(database: Database, owner: string, now: number): string {
  const latest = database.get<{ time: number | null }>('SELECT max(updated) AS time FROM atoms WHERE owner = ?', owner);
  return new Date(Math.max(now, (latest?.time ?? 0) + 1)).toISOString();
}
