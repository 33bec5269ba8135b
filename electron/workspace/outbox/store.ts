import { join } from 'node:path';
import type { SentMessage } from '#shared/outbox/message.ts';
import { type Database, openDatabase } from '../../storage/database.ts';
import { type History, openHistory } from './history.ts';
import { isUnsent } from './item.ts';
import { openQueue, type Queue } from './queue.ts';
import { openRecentWrites, RECENT_WRITES_SCHEMA, type RecentWrites } from './recent-writes.ts';

const SENT_MESSAGES_KEPT = 20;

const SCHEMA = `
  CREATE TABLE items (seq INTEGER PRIMARY KEY, item TEXT NOT NULL);
  CREATE TABLE claims (key TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE renames (was TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE sent (id INTEGER PRIMARY KEY, message TEXT NOT NULL);
  CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT, atomId TEXT NOT NULL, atomType TEXT NOT NULL, field TEXT NOT NULL,
    origin TEXT NOT NULL, at INTEGER NOT NULL, isOpen INTEGER NOT NULL, text TEXT NOT NULL
  );
  CREATE INDEX historyByAtom ON history (atomId, field);
  CREATE INDEX openConflicts ON history (id) WHERE isOpen`;

const MERGING_SCHEMA = `ALTER TABLE history ADD COLUMN noteId TEXT; ${RECENT_WRITES_SCHEMA}`;

/** One workspace's outbox on disk. Changes are made inside `queue.write`, so that they commit together. */
export interface OutboxStore {
  database: Database;
  queue: Queue;
  history: History;
  recentWrites: RecentWrites;
  /** A claimed key stands for work that was queued once, however long ago. */
  claim(key: string): void;
  isClaimed(key: string): boolean;
  unclaim(key: string): void;
  rememberRename(was: string, id: string): void;
  currentId(id: string): string;
  rememberSent(message: SentMessage): void;
  sentMessages(): SentMessage[];
  /** Leaves only unsent work, and the claims and renames, which hold no text and keep work from being done twice. */
  eraseCopies(): void;
}

export function openOutboxStore(folder: string): OutboxStore {
  const database = openDatabase(join(folder, 'outbox.sqlite'), [SCHEMA, MERGING_SCHEMA], { isOnlyCopy: true });
  const history = openHistory(database);
  const queue = openQueue(database);
  return {
    database,
    queue,
    history,
    recentWrites: openRecentWrites(database),
    claim: (key) => void database.run('INSERT OR IGNORE INTO claims VALUES (?)', key),
    isClaimed: (key) => database.get('SELECT 1 FROM claims WHERE key = ?', key) !== undefined,
    unclaim: (key) => void database.run('DELETE FROM claims WHERE key = ?', key),
    rememberRename(was, id) {
      database.run('INSERT OR REPLACE INTO renames VALUES (?, ?)', was, id);
      history.rename(was, id);
    },
    currentId: (id) => database.value<string>('SELECT id FROM renames WHERE was = ?', id) ?? id,
    rememberSent(message) {
      database.run('INSERT INTO sent VALUES (NULL, ?)', JSON.stringify(message));
      database.run('DELETE FROM sent WHERE id <= last_insert_rowid() - ?', SENT_MESSAGES_KEPT);
    },
    sentMessages: () => database.json({ table: 'sent', column: 'message' }, 'ORDER BY id DESC'),
    eraseCopies() {
      queue.write((writer) => {
        for (const item of queue.items.values()) if (!isUnsent(item)) writer.remove(item);
        database.exec('DELETE FROM history; DELETE FROM recentWrites; DELETE FROM sent');
      });
      database.eraseDeleted();
    },
  };
}
