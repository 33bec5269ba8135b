import { attempt, throttle } from 'es-toolkit';
import type { Payload } from '#shared/irene/guesses.ts';
import type { Role } from '#shared/irene/wire.ts';
import type { Database, JsonColumn } from '../../storage/database.ts';

/** Streamed text is written this often, since every commit waits for the disk. */
const WRITE_TEXT_EVERY_MS = 250;

export type TranscriptRecord = Payload & { role: Role; ts: number };

export interface Transcripts {
  /** Anything but a piece of streamed text is on disk when this returns. */
  add(session: string, role: Role, data: Payload): void;
  read(session: string): TranscriptRecord[];
}

const RECORDS: JsonColumn<TranscriptRecord> = { table: 'records', column: 'json' };

const isStreamed = (role: Role): boolean => role === 'assistant' || role === 'reasoning';

function append(records: TranscriptRecord[], record: TranscriptRecord): void {
  const last = records.at(-1);
  if (isStreamed(record.role) && last?.role === record.role) last.text = `${last.text}${record.text}`;
  else records.push(record);
}

export function openTranscripts(database: Database): Transcripts {
  const unwritten = new Map<string, TranscriptRecord[]>();

  function write(): void {
    database.transaction(() => {
      for (const [session, records] of unwritten) {
        for (const record of records) {
          const json = JSON.stringify(record);
          database.run('INSERT INTO records (session, json) SELECT id, ? FROM sessions WHERE id = ?', json, session);
          database.run(
            'UPDATE sessions SET updatedAt = ?, contextCharacters = contextCharacters + ? WHERE id = ?',
            record.ts,
            String(record.text ?? json).length,
            session,
          );
        }
      }
    });
    unwritten.clear();
  }
  // What the disk refuses here is kept, and fails the turn at its next record.
  const writeSoon = throttle(() => attempt(write), WRITE_TEXT_EVERY_MS, { edges: ['trailing'] });

  return {
    add(session, role, data) {
      const records = unwritten.get(session) ?? [];
      append(records, { role, ...data, ts: Date.now() / 1000 });
      unwritten.set(session, records);
      if (isStreamed(role)) writeSoon();
      else write();
    },
    read(session) {
      const records: TranscriptRecord[] = [];
      for (const record of database.json(RECORDS, 'WHERE session = ? ORDER BY position', session))
        append(records, record);
      for (const record of unwritten.get(session) ?? []) append(records, { ...record });
      return records;
    },
  };
}
