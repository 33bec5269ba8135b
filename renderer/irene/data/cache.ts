import { Dexie, type Table } from 'dexie';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import type { Session } from '#shared/irene/wire.ts';

type Row = SessionRef & { key: string };

export interface SessionList {
  agentId: string;
  /** Newest first. */
  sessions: Session[];
  /** The `updated_at` at which each session's transcript was cached. */
  cachedAt: Record<string, number | undefined>;
}

/** A transcript's prose as search compares it, one entry for each row. */
export type SearchText = Row & { rows: string[] };

export const cache = new Dexie('irene') as Dexie & {
  lists: Table<SessionList, string>;
  /** One string for a whole view, which is the quickest form to read back. */
  transcripts: Table<Row & { json: string }, string>;
  searchTexts: Table<SearchText, string>;
  /** Only version 0.1.0 wrote these. They are handed to the main process, which keeps all drafts. */
  drafts: Table<Row & { text: string }, string>;
};
cache
  .version(1)
  .stores({ lists: 'agentId', transcripts: 'key, agentId', searchTexts: 'key, agentId', drafts: 'key, agentId' });

export function rowFor({ agentId, sessionId }: SessionRef): Row {
  return { agentId, sessionId, key: keyOf({ agentId, sessionId }) };
}

/** Conversations go on without the cache when IndexedDB is full or will not open. */
export function ifPossible<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch(() => undefined);
}

export async function eraseTranscripts(sessions: SessionRef[]): Promise<void> {
  const keys = sessions.map(keyOf);
  await ifPossible(Promise.all([cache.transcripts.bulkDelete(keys), cache.searchTexts.bulkDelete(keys)]));
}

export async function eraseAgent(agentId: string): Promise<void> {
  await ifPossible(Promise.all(cache.tables.map((table) => table.where({ agentId }).delete())));
}
