import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';

export type Session = {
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
  /** With `process`, the journal that lets a restart finish what a crash cut off. */
  inTurn: 0 | 1;
  process: string;
};

export interface Sessions {
  create(endUser: string): Session;
  find(id: string): Session | undefined;
  listFor(endUser: string): Session[];
  listUnfinished(): Session[];
  update(id: string, change: Partial<Omit<Session, 'id'>>): void;
  remove(id: string): Promise<void>;
  /** The real path of the session's own folder, made if it is missing. */
  folderOf(id: string): string;
}

export function openSessions(database: DatabaseSync, foldersRoot: string): Sessions {
  const select = (where: string, ...values: string[]): Session[] =>
    database.prepare(`SELECT * FROM sessions WHERE ${where} ORDER BY updatedAt DESC`).all(...values) as Session[];

  return {
    create: (endUser) =>
      database
        .prepare('INSERT INTO sessions (id, endUser, updatedAt) VALUES (?, ?, ?) RETURNING *')
        .get(randomUUID(), endUser, Date.now() / 1000) as Session,
    find: (id) => select('id = ?', id)[0],
    listFor: (endUser) => select('endUser = ?', endUser),
    listUnfinished: () => select("inTurn OR process != ''"),
    update(id, change) {
      const columns = Object.keys(change).map((column) => `${column} = :${column}`);
      database.prepare(`UPDATE sessions SET ${columns.join(', ')} WHERE id = :id`).run({ ...change, id });
    },
    async remove(id) {
      database.prepare('DELETE FROM sessions WHERE id = ?').run(id);
      await rm(join(foldersRoot, id), { recursive: true, force: true });
    },
    folderOf(id) {
      const folder = join(foldersRoot, id);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return realpathSync(folder);
    },
  };
}
