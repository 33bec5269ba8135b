import { Dexie, type Table } from 'dexie';
import { groupBy, range } from 'es-toolkit';
import { z } from 'zod';
import type { JobChange } from '../sync/job-queue.ts';
import type { Block } from './catalog.ts';
import { segmentOf, wipeLines } from './segments.ts';

/** A change as the feed told it. `updated` is absent when it said `gone`. */
const landmarkSchema = z.object({ cursor: z.number(), id: z.string(), updated: z.number().optional() });
export type Landmark = z.infer<typeof landmarkSchema>;

const rereadSchema = z.object({
  /** The feed has shown that the server went back in time. */
  isRestored: z.boolean(),
  /** The pending edits that the server had applied by then, and so may have lost. */
  editKeys: z.array(z.string()),
  /** Each of others' atoms that no listing named has been asked for. */
  hasAsked: z.boolean(),
});
export type Reread = z.infer<typeof rereadSchema>;

const progressSchema = z.object({
  /** `null` until the first head is taken. */
  cursor: z.number().nullable().default(null),
  /** The head at which the last full read began: the feed has carried every change after it. */
  followedFrom: z.number().default(0),
  /** The head after the last listing. No page has shown a state later than this. */
  listedUntil: z.number().default(0),
  /** A page has been read since that head was taken. */
  hasListedSince: z.boolean().default(false),
  /** An atom created after this server time cannot be a restored one: none such was removed, or missed by the full read. */
  knownUntil: z.number().default(0),
  heardAt: z.number().optional(),
  /** The server's clock less this computer's. */
  clockSkew: z.number().default(0),
  /** `nextSerial` plus `retiredCount` when the search index was last in step, which spares starting it to ask. */
  indexedAt: z.number().default(-1),
  /** The last few changes up to the cursor. Absent in a store of release 0.1.0. */
  landmarks: z.array(landmarkSchema).optional(),
  /** Present from the start of a full read over held atoms until they have been compared with the server's. */
  reread: rereadSchema.optional(),
  /** Fingerprints of the malformed entries. */
  setAside: z.array(z.number()).default(() => []),
});
export type Progress = z.infer<typeof progressSchema>;

const headSchema = z.object({
  format: z.literal(1),
  seed: z.int(),
  words: z.array(z.string()),
  nextSerial: z.int(),
  retiredCount: z.int(),
  logLength: z.int(),
  progress: progressSchema,
});
export type Head = z.infer<typeof headSchema>;

/** One commit's change to the catalog and the job queue. A checkpoint replaces all entries with a few large ones. */
export interface LogEntry {
  block?: Block;
  /** For earlier rows: serial, flags and `retired`, three numbers each. */
  marks?: number[];
  jobs?: JobChange[];
}

export type Database = Dexie & {
  head: Table<Head, 0>;
  log: Table<LogEntry, number>;
  segments: Table<Uint8Array, number>;
};

/** What is stored is not what was written. The only cure is to read everything again. */
export class DamagedStoreError extends Error {}

export function defineDatabase(name: string): Database {
  // Never reopened behind our back, which after a wipe would write into an empty database.
  // Strict, so that a power cut cannot leave the search index ahead of the store.
  const database = new Dexie(name, { autoOpen: false, cache: 'disabled', chromeTransactionDurability: 'strict' });
  database.version(1).stores({ head: '', log: '', segments: '' });
  return database as Database;
}

function createHead(): Head {
  const [seed = 0] = crypto.getRandomValues(new Int32Array(1));
  const progress = progressSchema.parse({});
  return { format: 1, seed, words: [], nextSerial: 0, retiredCount: 0, logLength: 0, progress };
}

export async function readDatabase(database: Database): Promise<{ head: Head; log: LogEntry[] }> {
  await database.open();
  const [stored, log] = await Promise.all([database.head.get(0), database.log.toArray()]);
  const head = stored === undefined ? createHead() : headSchema.parse(stored);
  if (log.length !== head.logLength) throw new DamagedStoreError('The log is incomplete.');
  return { head, log };
}

export function readSegments(database: Database, ids: number[]): Promise<(Uint8Array | undefined)[]> {
  // Chromium keeps a large record in a file of its own, and gives this name when that file is lost for good.
  return database.segments.bulkGet(ids).catch('NotReadableError', ({ message }) => {
    throw new DamagedStoreError(message);
  });
}

export interface Commit {
  head: Head;
  segments: Map<number, Uint8Array>;
  /** Serials whose text must go. */
  wipes: number[];
  entries: LogEntry[];
  replacesLog: boolean;
}

export function writeCommit(database: Database, commit: Commit): Promise<void> {
  const { head, segments, wipes, entries, replacesLog } = commit;
  return database.transaction('rw', database.tables, async () => {
    const emptied: number[] = [];
    const wipesBySegment = groupBy(wipes, segmentOf);
    const ids = Object.keys(wipesBySegment).map(Number);
    for (const [at, segment] of (await database.segments.bulkGet(ids)).entries()) {
      const id = ids[at]!;
      const rest = segment && wipeLines(segment, wipesBySegment[id]!);
      if (rest) segments.set(id, rest);
      else emptied.push(id);
    }
    await Promise.all([
      replacesLog && database.log.clear(),
      database.log.bulkPut(entries, range(head.logLength - entries.length, head.logLength)),
      database.segments.bulkPut([...segments.values()], [...segments.keys()]),
      database.segments.bulkDelete(emptied),
      database.head.put(head, 0),
    ]);
  });
}
