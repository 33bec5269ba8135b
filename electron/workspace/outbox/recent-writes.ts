import { randomBytes } from 'node:crypto';
import type { DraftPatch, TextField, TextWrites } from '#shared/outbox/edit.ts';
import type { Database } from '../../storage/database.ts';
import { EMPTY_LOG, type WriteLog } from './write-log.ts';

export const RECENT_WRITES_SCHEMA = `
  CREATE TABLE writer (id TEXT NOT NULL);
  CREATE TABLE recentWrites (
    atomId TEXT NOT NULL, field TEXT NOT NULL, atomType TEXT NOT NULL, newest INTEGER NOT NULL,
    cursor INTEGER NOT NULL, writtenAt INTEGER NOT NULL, checkedAt INTEGER NOT NULL, log TEXT NOT NULL,
    PRIMARY KEY (atomId, field)
  )`;

/** A text that this computer wrote so lately that another computer's write may yet cross it. */
export interface RecentText {
  atomId: string;
  atomType: string;
  field: TextField;
  /** The write's place in the feed. */
  cursor: number;
  writtenAt: number;
  checkedAt: number;
}

export interface RecentWrites {
  /** Names this computer in an atom's `TextWrites`. */
  writerId: string;
  logOf(atomId: string, field: TextField): WriteLog;
  /** Whether a text that holds `writes` lacks one of this computer's. */
  isCrossed(atomId: string, field: TextField, writes: TextWrites): boolean;
  record(atom: Pick<DraftPatch, 'id' | 'type'>, field: TextField, log: WriteLog, cursor: number): void;
  list(): RecentText[];
  markChecked(text: RecentText, at: number): void;
  forget(text: RecentText): void;
}

const ONE_TEXT = 'WHERE atomId = ? AND field = ?';
/** Leaves alone a text that was written again meanwhile. */
const SAME_WRITE = `${ONE_TEXT} AND cursor = ?`;

export function openRecentWrites(database: Database): RecentWrites {
  const stored = database.value<string>('SELECT id FROM writer');
  const writerId = stored ?? randomBytes(6).toString('hex');
  if (!stored) database.run('INSERT INTO writer VALUES (?)', writerId);
  return {
    writerId,
    logOf: (atomId, field) =>
      database.json<WriteLog>({ table: 'recentWrites', column: 'log' }, ONE_TEXT, atomId, field)[0] ?? EMPTY_LOG,
    isCrossed: (atomId, field, writes) =>
      (database.value<number>(`SELECT newest FROM recentWrites ${ONE_TEXT}`, atomId, field) ?? 0) >
      (writes[writerId] ?? 0),
    record({ id, type }, field, log, cursor) {
      const [newest, now] = [log.writes[0]?.number ?? 0, Date.now()];
      const values = [id, field, type, newest, cursor, now, now, JSON.stringify(log)];
      database.run('INSERT OR REPLACE INTO recentWrites VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
    },
    list: () => database.all('SELECT atomId, atomType, field, cursor, writtenAt, checkedAt FROM recentWrites'),
    markChecked: ({ atomId, field, cursor }, at) =>
      void database.run(`UPDATE recentWrites SET checkedAt = ? ${SAME_WRITE}`, at, atomId, field, cursor),
    forget: ({ atomId, field, cursor }) =>
      void database.run(`DELETE FROM recentWrites ${SAME_WRITE}`, atomId, field, cursor),
  };
}
