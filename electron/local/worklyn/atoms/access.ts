import { canWrite, PRIVATE_TYPE, ROLES, type Role } from '#shared/worklyn/atom.ts';
import type { Database } from '../../../storage/database.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';
import { type AtomRow, findRow } from './store.ts';

type Placed = Pick<AtomRow, 'id' | 'owner'>;

/** Each account that has a role on an atom, with that role. */
export type Roles = ReadonlyMap<string, Role>;

/** It remembers what it has read, so make a new one after a write. */
export interface Access {
  rolesOn(atom: Placed): Roles;
  roleOn(atom: Placed, account: string): Role | undefined;
}

const SOURCES_OF_ACCESS = `
  SELECT owner AS account, 'editor' AS role, parent AS above FROM atoms WHERE id = ?1
  UNION ALL SELECT account, role, NULL FROM grants WHERE atom = ?1
  UNION ALL SELECT NULL, NULL, container FROM members JOIN atoms ON id = container WHERE member = ?1 AND NOT buried`;

/**
 * An account's role is the strongest that it holds on the atom, on an ancestor, or on a container of either, and so
 * on upwards. Owning a container makes it an editor of others' members. A deleted container passes nothing on.
 */
export function createAccess(database: Database): Access {
  const known = new Map<string, Roles>();

  function passedOnBy(start: string): Roles {
    const roles = new Map<string, Role>();
    const raise = (role: Role, account: string): void => {
      if (ROLES.indexOf(role) >= ROLES.indexOf(roles.get(account) ?? 'viewer')) roles.set(account, role);
    };
    // A set visits what is added to it during the loop, and each id once: memberships can form cycles.
    const reached = new Set([start]);
    for (const id of reached) {
      known.get(id)?.forEach(raise);
      if (known.has(id)) continue;
      for (const source of database.all<{ account: string | null; role: Role; above: string | null }>(
        SOURCES_OF_ACCESS,
        id,
      )) {
        if (source.account !== null) raise(source.role, source.account);
        if (source.above !== null) reached.add(source.above);
      }
    }
    known.set(start, roles);
    return roles;
  }

  return {
    rolesOn: ({ id, owner }) => new Map(passedOnBy(id)).set(owner, 'owner'),
    roleOn: ({ id, owner }, account) => (owner === account ? 'owner' : passedOnBy(id).get(account)),
  };
}

/** Whether the atom is there to be read, by those who have a role on it. */
export function isListed({ buried, type, expires }: AtomRow, now: number): boolean {
  return !buried && type !== PRIVATE_TYPE && (expires === null || expires > now);
}

/** The refusal is the same whatever the reason, so that nobody learns of an atom that they may not read. */
export function readableAtom({ database, now }: Backend, account: string, id: string): AtomRow & { role: Role } {
  const row = findRow(database, id);
  const role = row && isListed(row, now()) && createAccess(database).roleOn(row, account);
  if (!role) throw new Refusal('notFound', 'There is no such item.');
  return { ...row, role };
}

export function writableAtom(backend: Backend, account: string, id: string): AtomRow {
  const row = readableAtom(backend, account, id);
  if (!canWrite(row.role)) throw new Refusal('forbidden', 'You can only view this item.');
  return row;
}
