import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { once } from 'es-toolkit';
import { z } from 'zod';
import { type ChangesScope, changedFileSchema, changeSchema, uncoveredSchema } from '#shared/ipc/changes.ts';
import { type Database, openDatabase } from '../../storage/database.ts';

const MIGRATIONS = [
  `CREATE TABLE records (
    position INTEGER PRIMARY KEY, workspace TEXT NOT NULL, id TEXT NOT NULL, conversation TEXT NOT NULL,
    kind TEXT NOT NULL, folder TEXT NOT NULL, open INTEGER NOT NULL, bytes INTEGER NOT NULL, record TEXT NOT NULL,
    UNIQUE (workspace, id)
  );
  CREATE INDEX conversations ON records (workspace, conversation);
  CREATE TABLE caches (folder TEXT PRIMARY KEY, bytes INTEGER NOT NULL, usedAt INTEGER NOT NULL, unwanted INTEGER NOT NULL);
  CREATE TABLE seen (workspace TEXT, conversation TEXT, mark TEXT, PRIMARY KEY (workspace, conversation, mark));
  CREATE TABLE settings (key TEXT PRIMARY KEY, value);`,
];

const repositoryChangeSchema = z.object({
  head: z.object({ before: z.string(), after: z.string() }),
  /** The commit that was checked out afterwards. */
  tip: z.string().optional(),
  branches: z.array(z.object({ name: z.string(), before: z.string().optional(), after: z.string().optional() })),
  /** Paths start at the top of the repository. */
  staged: z.array(z.object({ path: z.string(), before: z.array(z.string()), after: z.array(z.string()) })),
  notes: z.array(z.string()),
});
export type RepositoryChange = z.infer<typeof repositoryChangeSchema>;

const recordSchema = z.object({
  workspaceId: z.string(),
  /** For a turn, its run's id. */
  id: z.string(),
  conversation: z.string(),
  kind: z.enum(['turn', 'undo']),
  folder: z.string(),
  at: z.number(),
  /** A turn that has no second snapshot yet, or an undo that is not wholly carried out. */
  isOpen: z.boolean(),
  changes: z.array(changeSchema),
  repository: repositoryChangeSchema.optional(),
  files: z.array(changedFileSchema).default([]),
  uncovered: z.array(uncoveredSchema).default([]),
  problem: z.string().optional(),
  /** Its contents were removed to make room. */
  isEvicted: z.boolean().optional(),
  /** The records that an undo reverses, and which of their paths. */
  reverts: z.array(z.object({ id: z.string(), paths: z.array(z.string()) })).default([]),
  /** The agent has been told of this undo. */
  isTold: z.boolean().optional(),
});

/** What one turn did to a folder. An undo is recorded in the same way, which is why it can be undone. */
export type ChangeRecord = z.infer<typeof recordSchema>;
export type RecordKey = Pick<ChangeRecord, 'workspaceId' | 'id'>;
const IN_CONVERSATION = 'workspace = ?1 AND conversation = ?2';
const RECORDS = { table: 'records', column: 'record', schema: recordSchema };

/** The records are rows. Their contents are files under `home`, in a folder for each. */
export interface Records {
  home: string;
  /** Nothing was ever recorded, so the database need not be made. */
  isUnused(): boolean;
  database(): Database;
  get(key: RecordKey): ChangeRecord | undefined;
  /** Oldest first. With an `id`, the other turns are left out. */
  inConversation(scope: ChangesScope): ChangeRecord[];
  turnIdsIn(scope: ChangesScope): string[];
  /** Those of the conversation that hold contents. It is quick, since none is parsed. */
  storedIn(scope: Omit<ChangesScope, 'id'>): (RecordKey & { folder: string })[];
  where(clauses: string, ...values: string[]): ChangeRecord[];
  save(record: ChangeRecord, bytes?: number): void;
  folderOf(key: RecordKey): string;
  objectsOf(key: RecordKey): string;
  cacheOf(folder: string): string;
}

export function openRecords(profile: string, onSaved: (record: ChangeRecord) => void): Records {
  const [home, file] = [join(profile, 'changes'), join(profile, 'changes.sqlite')];
  const database = once(() => openDatabase(file, MIGRATIONS));
  const isUnused = (): boolean => !existsSync(file);
  const where: Records['where'] = (clauses, ...values) =>
    isUnused() ? [] : database().json(RECORDS, `WHERE ${clauses}`, ...values);
  const nameFor = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 24);
  const folderOf = ({ workspaceId, id }: RecordKey): string => join(home, 'records', nameFor(`${workspaceId} ${id}`));
  return {
    ...{ home, isUnused, database, where, folderOf },
    get: ({ workspaceId, id }) => where('workspace = ? AND id = ?', workspaceId, id)[0],
    inConversation: ({ workspaceId, conversation, id = '' }) =>
      where(
        `${IN_CONVERSATION} AND (?3 IN ('', id) OR kind = 'undo') ORDER BY position`,
        workspaceId,
        conversation,
        id,
      ),
    turnIdsIn: ({ workspaceId, conversation }) =>
      database()
        .all<RecordKey>(
          `SELECT id FROM records WHERE ${IN_CONVERSATION} AND kind = 'turn' ORDER BY position`,
          workspaceId,
          conversation,
        )
        .map(({ id }) => id),
    storedIn: ({ workspaceId, conversation }) =>
      database().all(
        `SELECT workspace AS workspaceId, id, folder FROM records WHERE ${IN_CONVERSATION} AND bytes > 0`,
        ...[workspaceId, conversation],
      ),
    save(record, bytes) {
      const { workspaceId, id, conversation, kind, folder, isOpen } = record;
      database().run(
        `INSERT INTO records VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, coalesce(?7, 0), ?8)
        ON CONFLICT (workspace, id) DO UPDATE SET open = ?6, bytes = coalesce(?7, bytes), record = ?8`,
        ...[workspaceId, id, conversation, kind, folder, Number(isOpen), bytes ?? null, JSON.stringify(record)],
      );
      onSaved(record);
    },
    objectsOf: (key) => join(folderOf(key), 'objects'),
    cacheOf: (folder) => join(home, 'caches', nameFor(folder)),
  };
}

/** For each record, the paths at which it is undone now. An undo that was itself undone no longer counts. */
export function findUndone(oldestFirst: ChangeRecord[]): (record: ChangeRecord) => Set<string> {
  const undone = new Map(oldestFirst.map(({ id }) => [id, new Set<string>()]));
  for (const undo of oldestFirst.toReversed()) {
    for (const { id, paths } of undo.reverts) {
      for (const path of paths) if (!undone.get(undo.id)?.has(path)) undone.get(id)?.add(path);
    }
  }
  return ({ id }) => undone.get(id) ?? new Set();
}

/** One record, or the conversation's turns. A thread from afar can change folders, and then the latest one counts. */
export function recordsInScope(all: ChangeRecord[], id: string | undefined): ChangeRecord[] {
  if (id !== undefined) return all.filter((record) => record.id === id);
  const turns = all.filter(({ kind }) => kind === 'turn');
  return turns.filter(({ folder }) => folder === turns.at(-1)?.folder);
}
