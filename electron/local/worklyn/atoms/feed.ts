import type { Backend, Feed, FeedPage } from '../backend.ts';
import { createAccess } from './access.ts';
import { type AtomRow, jsonWithRole, ROW_COLUMNS } from './store.ts';

type FeedRow = AtomRow & { cursor: number; device: string | null; written: number };

const ROWS_AFTER = `SELECT cursor, device, written, ${ROW_COLUMNS} FROM feed CROSS JOIN atoms ON id = atom
  WHERE account = ? AND cursor > ? ORDER BY cursor LIMIT ?`;

/** A row holds only an atom's id. What the account is told is worked out as it reads, so it is never out of date. */
export function createFeed({
  database,
  events,
  limits,
  now,
}: Pick<Backend, 'database' | 'events' | 'limits' | 'now'>): Feed {
  const head = (account: string): number =>
    database.get<{ head: number }>('SELECT head FROM accounts WHERE id = ?', account)?.head ?? 0;

  return {
    head,
    append(entries) {
      for (const [account, rows] of Map.groupBy(entries, (entry) => entry.account)) {
        let cursor = head(account);
        for (const { atom, device = null } of rows) {
          database.run('INSERT INTO feed VALUES (?, ?, ?, ?, ?)', account, ++cursor, atom, device, now());
        }
        database.run('UPDATE accounts SET head = ? WHERE id = ?', cursor, account);
        events.emit(`feed:${account}`);
      }
    },
    read(account, since, limit, device) {
      const last = head(account);
      const reload: FeedPage = { changes: [], cursor: last, more: false, reload: true };
      const access = createAccess(database);
      const changes: FeedPage['changes'] = [];
      let cursor = since;
      let characters = 0;
      for (const row of database.iterate<FeedRow>(ROWS_AFTER, account, since, limit)) {
        if (row.cursor !== ++cursor || row.written < now() - limits.feedKeptMs) return reload;
        const role = row.buried && !row.deleted ? undefined : access.roleOn(row, account);
        if (role && row.device === device) continue;
        const told = role ? `"atom":${jsonWithRole(row, role)}` : `"gone":${JSON.stringify(row.id)}`;
        changes.push({ cursor, atom: row.id, json: `{"cursor":${cursor},${told}}` });
        characters += told.length;
        if (characters > limits.pageCharacters) break;
      }
      return cursor === since && since !== last ? reload : { changes, cursor, more: cursor < last };
    },
  };
}
