import type { Role } from '#shared/worklyn/atom.ts';
import type { Backend } from '../backend.ts';
import { accessChangedBy } from './announce.ts';

export type GivenRole = Exclude<Role, 'owner'>;

/** Gives `account` a role on the atom and on all that takes its access from it; `undefined` takes that away. */
export function setGrant(backend: Backend, atom: string, account: string, role: GivenRole | undefined): void {
  const { database, feed } = backend;
  const write = (): void => {
    if (role) {
      const sql = 'INSERT INTO grants (atom, account, role) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET role = ?3';
      database.run(sql, atom, account, role);
    } else {
      database.run('DELETE FROM grants WHERE atom = ? AND account = ?', atom, account);
    }
  };
  database.transaction(() => feed.append(accessChangedBy(backend, atom, write)));
}
