import { Dexie, type Table } from 'dexie';
import { chunk, groupBy, range } from 'es-toolkit';
import { z } from 'zod';
import type { Block } from './catalog.ts';
import type { JobChange } from './job-queue.ts';
import { progressSchema } from './progress.ts';
import { SEGMENT_SIZE, segmentOf, wipeLines } from './segments.ts';
import { DamagedStoreError } from './store.ts';

const headSchema = z.object({
  /** Format 1 had no `segmentSize`, `logStart`, `landmarks` or baseline. */
  format: z.literal([1, 2]).transform(() => 2),
  seed: z.int(),
  segmentSize: z.int().default(16),
  words: z.array(z.string()),
  nextSerial: z.int(),
  retiredCount: z.int(),
  /** The key of the log's first entry. Any other entries are those of a checkpoint that a kill cut short. */
  logStart: z.int().default(0),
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
  return {
    format: 2,
    seed,
    segmentSize: SEGMENT_SIZE,
    words: [],
    nextSerial: 0,
    retiredCount: 0,
    logStart: 0,
    logLength: 0,
    progress,
  };
}

export async function readDatabase(database: Database): Promise<{ head: Head; log: LogEntry[] }> {
  await database.open();
  const stored = await database.head.get(0);
  const head = stored === undefined ? createHead() : headSchema.parse(stored);
  const log = await database.log
    .where(':id')
    .between(head.logStart, head.logStart + head.logLength)
    .toArray();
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
  /** The last entries of the log as `head` has it. */
  entries: LogEntry[];
}

export function writeCommit(database: Database, commit: Commit): Promise<void> {
  const { head, segments, wipes, entries } = commit;
  const logEnd = head.logStart + head.logLength;
  return database.transaction('rw', database.tables, async () => {
    const emptied: number[] = [];
    const wipesBySegment = groupBy(wipes, (serial) => segmentOf(serial, head.segmentSize));
    const ids = Object.keys(wipesBySegment).map(Number);
    for (const [at, segment] of (await database.segments.bulkGet(ids)).entries()) {
      const id = ids[at]!;
      const rest = segment && wipeLines(segment, wipesBySegment[id]!, head.segmentSize);
      if (rest) segments.set(id, rest);
      else emptied.push(id);
    }
    await Promise.all([
      database.log.bulkPut(entries, range(logEnd - entries.length, logEnd)),
      database.segments.bulkPut([...segments.values()], [...segments.keys()]),
      database.segments.bulkDelete(emptied),
      database.head.put(head, 0),
    ]);
  });
}

/** A few at a time, so that reads of atoms need not wait behind it. */
export async function dropOldLog(database: Database, { logStart }: Head): Promise<void> {
  const old = await database.log.where(':id').below(logStart).primaryKeys();
  for (const keys of chunk(old, 50)) await database.log.bulkDelete(keys);
}
