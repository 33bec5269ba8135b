import { Dexie, type Table } from 'dexie';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { upgradeFirstView } from '#shared/irene/upgrade.ts';
import type { IreneSession } from '#shared/irene/wire.ts';

type Keyed = SessionRef & { key: string };

export interface SessionList {
  agentId: string;
  /** Newest first. */
  sessions: IreneSession[];
  /** The `updated_at` at which each session's transcript was cached. */
  cachedAt: Record<string, number | undefined>;
}

/** A transcript's prose as search compares it, one entry for each row. */
export type SearchText = Keyed & { rows: string[] };

export const VIEW_VERSION = 2;

export const cache = new Dexie('irene') as Dexie & {
  lists: Table<SessionList, string>;
  /** One string for a whole view, which is the quickest form to read back. Version 1 named no version. */
  transcripts: Table<Keyed & { json: string; version?: typeof VIEW_VERSION }, string>;
  searchTexts: Table<SearchText, string>;
  /** Only version 0.1.0 wrote these. They are handed to the main process, which keeps all drafts. */
  drafts: Table<Keyed & { text: string }, string>;
};
cache
  .version(1)
  .stores({ lists: 'agentId', transcripts: 'key, agentId', searchTexts: 'key, agentId', drafts: 'key, agentId' });

export function rowFor({ agentId, sessionId }: SessionRef): Keyed {
  return { agentId, sessionId, key: keyOf({ agentId, sessionId }) };
}

/** Conversations go on without the cache when IndexedDB is full or will not open. */
export function ifPossible<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return work.catch(() => undefined);
}

/** A session's cached view as JSON. An older one is upgraded as it is read, which needs no room on the disk. */
export async function readCachedView(key: string): Promise<string | undefined> {
  const stored = await ifPossible(cache.transcripts.get(key));
  return stored && (stored.version ? stored.json : JSON.stringify(upgradeFirstView(JSON.parse(stored.json))));
}

export async function eraseTranscripts(sessions: SessionRef[]): Promise<void> {
  const keys = sessions.map(keyOf);
  await ifPossible(Promise.all([cache.transcripts.bulkDelete(keys), cache.searchTexts.bulkDelete(keys)]));
}

export async function eraseAgent(agentId: string): Promise<void> {
  await ifPossible(Promise.all(cache.tables.map((table) => table.where({ agentId }).delete())));
}
