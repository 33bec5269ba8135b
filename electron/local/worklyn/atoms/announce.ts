import { PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import type { Database } from '../../../storage/database.ts';
import type { Backend, FeedEntry } from '../backend.ts';
import { createAccess, type Roles } from './access.ts';
import type { AtomRow } from './store.ts';

const NOBODY: Roles = new Map();

/** Who can read each atom that takes its access from `root`: `root` first, then down through children and members. */
function readersFrom(database: Database, root: string): Map<string, Roles> {
  const access = createAccess(database);
  const rows = database.all<Pick<AtomRow, 'id' | 'owner' | 'type' | 'buried'>>(
    `WITH RECURSIVE reach (id) AS (
       SELECT ? UNION SELECT atoms.id FROM reach JOIN atoms ON parent = reach.id
       UNION SELECT member FROM reach JOIN members ON container = reach.id
     ) SELECT id, owner, type, buried FROM reach CROSS JOIN atoms USING (id)`,
    root,
  );
  return new Map(rows.map((row) => [row.id, row.buried || row.type === PRIVATE_TYPE ? NOBODY : access.rolesOn(row)]));
}

/** Runs `change`, and gives a feed entry for every atom that an account gained, lost, or has a new role on. */
export function accessChangedBy({ database }: Backend, root: string, change: () => void): FeedEntry[] {
  const before = readersFrom(database, root);
  change();
  return [...readersFrom(database, root)].flatMap(([atom, roles]) => {
    const earlier = before.get(atom) ?? NOBODY;
    const accounts = [...new Set([...earlier.keys(), ...roles.keys()])];
    return accounts
      .filter((account) => earlier.get(account) !== roles.get(account))
      .map((account) => ({ account, atom }));
  });
}
