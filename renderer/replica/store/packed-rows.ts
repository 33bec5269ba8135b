import { chunk, Mutex, range, uniq } from 'es-toolkit';
import type { Atom } from '#shared/worklyn/atom.ts';
import { Catalog, Flag } from './catalog.ts';
import { type Database, dropOldLog, type Head, type LogEntry, readSegments, writeCommit } from './database.ts';
import { JobQueue } from './job-queue.ts';
import { Link } from './links.ts';
import type { SyncProgress } from './progress.ts';
import { packSegment, segmentOf, unpackAtom } from './segments.ts';
import { inSlices } from './slices.ts';
import { DamagedStoreError } from './store.ts';

const CHECKPOINT_BLOCK_ROWS = 10_000;
const CHECKPOINT_BLOCK_JOBS = 5000;
/** One log entry with more changed flags than this would hold lists up, so a checkpoint is written in its place. */
const MAX_MARKED_ROWS = 50_000;

/** The catalog's rows with their texts, and how both reach the disk. */
export class PackedRows {
  catalog: Catalog;
  readonly jobs = new JobQueue();
  /** What is on disk. */
  committed: Head;
  /** Rises with each change to a row. */
  version = 0;
  readonly #database: Database;
  readonly #head: Head;
  readonly #lock = new Mutex();
  /** By serial, as JSON: objects that are held until a commit ends cost the garbage collector far more. */
  readonly #unwritten = new Map<number, string>();
  readonly #markedRows = new Set<number>();
  #savedVersion = 0;
  #firstNewRow: number;
  #serialsToWipe: number[] = [];
  #writing = Promise.resolve();
  #waiting: Promise<void> | undefined;

  constructor(database: Database, head: Head, log: LogEntry[]) {
    this.#database = database;
    this.#head = head;
    this.committed = structuredClone(head);
    const blocks = log.flatMap(({ block }) => block ?? []);
    this.catalog = new Catalog(head.seed, head.words, blocks);
    this.#firstNewRow = this.catalog.size;
    for (const { marks = [], jobs = [] } of log) {
      for (const [serial, flags, retired] of chunk(marks, 3)) {
        const row = this.catalog.findSerial(serial!);
        this.catalog.rows.flags[row] = flags!;
        this.catalog.rows.retired[row] = retired!;
      }
      this.jobs.replay(jobs);
    }
  }

  /** Change it in place; it is saved with the next commit. */
  get progress(): SyncProgress {
    return this.#head.progress;
  }

  get isSaved(): boolean {
    return this.#savedVersion === this.version && this.committed.progress.cursor === this.progress.cursor;
  }

  get unwrittenCount(): number {
    return this.#unwritten.size;
  }

  /** Row numbers hold only inside one transaction, or until the next `await`. Serials hold for good. */
  async transact<Value>(change: () => Value | Promise<Value>): Promise<Value> {
    await this.#lock.acquire();
    try {
      return await change();
    } finally {
      this.#lock.release();
    }
  }

  /** `old` is the atom's live row, or -1. Gives the new one. */
  put(atom: Atom, key: number, old: number, isOwn: boolean): number {
    const kept = old < 0 ? 0 : this.catalog.rows.flags[old]! & (Flag.shared | Flag.unlisted);
    if (old >= 0) this.#retire(old);
    const serial = this.#head.nextSerial++;
    this.#unwritten.set(serial, JSON.stringify(atom));
    this.version++;
    return this.catalog.add(atom, key, serial, kept | (isOwn ? Flag.own : 0));
  }

  /** The text of all its versions leaves the disk with the next commit. */
  remove(row: number): void {
    this.progress.knownUntil = Math.max(this.progress.knownUntil, this.catalog.rows.created[row]!);
    this.#retire(row);
    for (const version of this.catalog.links.all(this.catalog.rows.key[row]!, Link.self)) this.wipe(version);
  }

  segmentOf(serial: number): number {
    return segmentOf(serial, this.#head.segmentSize);
  }

  /** Frees the space of a retired row. */
  wipe(row: number): void {
    if (this.catalog.has(row, Flag.wiped) || this.catalog.has(row, Flag.baseline)) return;
    this.setFlag(row, Flag.wiped, true);
    if (row < this.#firstNewRow) this.#serialsToWipe.push(this.catalog.rows.serial[row]!);
  }

  setFlag(row: number, flag: number, isSet: boolean): void {
    const { flags } = this.catalog.rows;
    const next = isSet ? flags[row]! | flag : flags[row]! & ~flag;
    if (next === flags[row]) return;
    flags[row] = next;
    this.version++;
    if (row < this.#firstNewRow && this.#markedRows.size < MAX_MARKED_ROWS) this.#markedRows.add(row);
  }

  /** `undefined` for a version that has been wiped. */
  async read(serials: readonly number[]): Promise<(Atom | undefined)[]> {
    const unwritten = serials.map((serial) => this.#unwritten.get(serial));
    const ids = uniq(serials.filter((_, at) => !unwritten[at]).map((serial) => this.segmentOf(serial)));
    const found = ids.length > 0 ? await readSegments(this.#database, ids) : [];
    const segments = new Map(ids.map((id, at) => [id, found[at]]));
    return serials.map((serial, at) =>
      unwritten[at] ? JSON.parse(unwritten[at]) : this.#unpack(segments.get(this.segmentOf(serial)), serial),
    );
  }

  /** `undefined` for a row of -1. */
  async readRows(rows: readonly number[]): Promise<(Atom | undefined)[]> {
    const atoms = (
      await this.read(rows.filter((row) => row >= 0).map((row) => this.catalog.rows.serial[row]!))
    ).values();
    return rows.map((row) => (row < 0 ? undefined : atoms.next().value));
  }

  commit(): Promise<void> {
    this.#waiting ??= this.#writeNext(async () => {
      this.#waiting = undefined;
      if (this.#markedRows.size < MAX_MARKED_ROWS) return this.#takeLogEntries();
      return this.#rewriteLog(-1);
    });
    return this.#waiting;
  }

  /** Rewrites the log, so that it loads fast, without the wiped rows that were retired up to `forgetUntil`. */
  checkpoint(forgetUntil: number): Promise<void> {
    return this.#writeNext(() => this.#rewriteLog(forgetUntil));
  }

  /**
   * Writes a new log after the old one, a block at a time, so that lists are answered between the blocks.
   * It counts for nothing until the head that names it is committed.
   */
  async #rewriteLog(forgetUntil: number): Promise<LogEntry[]> {
    const head = this.#head;
    const old = this.catalog;
    this.#markedRows.clear();
    this.jobs.takeChanges();
    const jobs = this.jobs.all();
    const kept: number[] = [];
    await inSlices(
      old.size,
      (row) => (!old.has(row, Flag.wiped) || old.rows.retired[row]! > forgetUntil) && kept.push(row),
    );
    const next = kept.length < old.size ? new Catalog(head.seed, head.words) : undefined;
    next?.reserve(kept.length, old.links.size);
    head.logStart += head.logLength;
    head.logLength = 0;
    const write = (entry: LogEntry): Promise<unknown> =>
      this.#database.log.put(entry, head.logStart + head.logLength++);
    for (let from = 0; from < kept.length; from += CHECKPOINT_BLOCK_ROWS) {
      const block = old.slice(kept.slice(from, from + CHECKPOINT_BLOCK_ROWS));
      next?.append(block);
      await write({ block });
    }
    for (const some of chunk(jobs, CHECKPOINT_BLOCK_JOBS)) await write({ jobs: some });
    this.catalog = next ?? old;
    this.version++;
    return [];
  }

  #retire(row: number): void {
    this.setFlag(row, Flag.live, false);
    this.catalog.rows.retired[row] = ++this.#head.retiredCount;
  }

  #unpack(segment: Uint8Array | undefined, serial: number): Atom | undefined {
    const row = this.catalog.findSerial(serial);
    try {
      const atom = unpackAtom(segment!, serial, this.#head.segmentSize);
      if (row < 0 || this.catalog.keyOf(atom.id) === this.catalog.rows.key[row]) return atom;
    } catch {
      if (row < 0 || this.catalog.has(row, Flag.wiped)) return undefined;
    }
    throw new DamagedStoreError('An atom is missing or unreadable.');
  }

  #takeLogEntries(): LogEntry[] {
    const { catalog } = this;
    const { serial, flags, retired } = catalog.rows;
    const block = catalog.size > this.#firstNewRow ? catalog.slice(range(this.#firstNewRow, catalog.size)) : undefined;
    const marks = [...this.#markedRows].flatMap((row) => [serial[row]!, flags[row]!, retired[row]!]);
    const jobs = this.jobs.takeChanges();
    this.#markedRows.clear();
    return block || marks.length + jobs.length > 0 ? [{ block, marks, jobs }] : [];
  }

  #packNewRows(): Map<number, Uint8Array> {
    const { catalog } = this;
    const { segmentSize } = this.#head;
    const segments = new Map<number, Uint8Array>();
    for (const rows of chunk(range(this.#firstNewRow, catalog.size), segmentSize)) {
      const serials = rows.map((row) => catalog.rows.serial[row]!);
      const lines = rows.map((row, at) => (catalog.has(row, Flag.wiped) ? '' : this.#unwritten.get(serials[at]!)!));
      if (lines.some(Boolean)) segments.set(this.segmentOf(serials[0]!), packSegment(lines));
    }
    this.#head.nextSerial = Math.ceil(this.#head.nextSerial / segmentSize) * segmentSize;
    return segments;
  }

  #writeNext(takeLog: () => Promise<LogEntry[]>): Promise<void> {
    this.#writing = this.#writing.then(async () => {
      const commit = await this.transact(async () => {
        const segments = this.#packNewRows();
        const wipes = this.#serialsToWipe;
        const entries = await takeLog();
        this.#serialsToWipe = [];
        this.#firstNewRow = this.catalog.size;
        this.#head.logLength += entries.length;
        return { head: structuredClone(this.#head), segments, wipes, entries, version: this.version };
      });
      await writeCommit(this.#database, commit);
      const hasNewLog = commit.head.logStart > this.committed.logStart;
      this.committed = commit.head;
      this.#savedVersion = commit.version;
      for (const serial of this.#unwritten.keys()) if (serial < commit.head.nextSerial) this.#unwritten.delete(serial);
      if (hasNewLog) await dropOldLog(this.#database, commit.head);
    });
    return this.#writing;
  }
}
