import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from '../../storage/database.ts';

export type StoredSession = {
  id: string;
  /** Empty for the owner. */
  endUser: string;
  name: string;
  /** Seconds. */
  updatedAt: number;
  /** The agent of the last turn, and its own id for the conversation. */
  agent: string;
  resume: string;
  /** Left by compacting: it opens the agent's next conversation. */
  summary: string;
  contextCharacters: number;
  /** Lets a restart close a turn that a crash cut off. */
  inTurn: 0 | 1;
};

export interface Sessions {
  create(endUser: string): StoredSession;
  find(id: string): StoredSession | undefined;
  listFor(endUser: string): StoredSession[];
  listUnfinished(): StoredSession[];
  update(id: string, change: Partial<Omit<StoredSession, 'id'>>): void;
  remove(id: string): Promise<void>;
  /** The real path of the session's own folder, made if it is missing. */
  folderOf(id: string): string;
}

export function openSessions(database: Database, foldersRoot: string): Sessions {
  const select = (where: string, ...values: string[]): StoredSession[] =>
    database.all(`SELECT * FROM sessions WHERE ${where} ORDER BY updatedAt DESC`, ...values);

  return {
    create: (endUser) =>
      database.get(
        'INSERT INTO sessions (id, endUser, updatedAt) VALUES (?, ?, ?) RETURNING *',
        randomUUID(),
        endUser,
        Date.now() / 1000,
      ) as StoredSession,
    find: (id) => select('id = ?', id)[0],
    listFor: (endUser) => select('endUser = ?', endUser),
    listUnfinished: () => select('inTurn'),
    update(id, change) {
      const columns = Object.keys(change).map((column) => `${column} = ?`);
      database.run(`UPDATE sessions SET ${columns.join(', ')} WHERE id = ?`, ...Object.values(change), id);
    },
    async remove(id) {
      database.run('DELETE FROM sessions WHERE id = ?', id);
      await rm(join(foldersRoot, id), { recursive: true, force: true });
    },
    folderOf(id) {
      const folder = join(foldersRoot, id);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return realpathSync(folder);
    },
  };
}
