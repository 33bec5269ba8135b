import type { Atom } from '#shared/worklyn/atom.ts';
import type { Changes, ListQuery, ListWindow, ShownAtom } from '#shared/worklyn/replica-reader.ts';
import type { JobQueue } from './job-queue.ts';
import type { SyncProgress } from './progress.ts';

// All that the rest of the replica knows of the store. How atoms are packed into rows and records stays in this folder.

/** Stands for an id. Only keys are held in memory, so reading an atom's id costs a read of the disk. */
export type Key = number;

/** What is known of a stored atom without reading it. */
export interface Held {
  /** Differs for each version that is stored. */
  version: number;
  updated: number;
  role: string | undefined;
  isOwn: boolean;
  /** It is still shown, but the feed may have missed a change to it: it must be read again or leave. */
  isDoubted: boolean;
}

/**
 * A map of the confirmed atoms, with the feed's cursor and the queue of reads. Changes are made in memory inside
 * `transact`, and `commit` writes all finished transactions at once, so the disk always holds a state that once was.
 * After a failed commit the store must be opened again.
 */
export interface Store {
  keyOf(id: string): Key;
  get(key: Key): Held | undefined;
  read(keys: readonly Key[]): Promise<(Atom | undefined)[]>;
  /** What is read through this atom: its children, and others' atoms that are its members, at any depth. */
  below(key: Key, options?: { withMembers: boolean }): Set<Key>;
  put(atom: Atom, isOwn: boolean): void;
  /** The text of all its versions leaves the disk with the next commit, but for the one in the baseline. */
  remove(key: Key): void;
  doubt(key: Key): void;
  doubtAll(): Promise<void>;
  /** Takes one page of the `shared=true` listing. After the last, atoms that no page named are no longer shared. */
  markShared(keys: readonly Key[], page: { isFirst: boolean; isLast: boolean }): void;

  transact<Value>(change: () => Value | Promise<Value>): Promise<Value>;
  /** Callers who come while a write is under way share the next one. */
  commit(): Promise<void>;
  /** Frees the space of replaced versions, when that is worth it. The search index must be past `indexed`. */
  compact(indexed: Watermark): Promise<void>;

  /** Change these two in place; they are saved with the next commit. */
  readonly progress: SyncProgress;
  readonly jobs: JobQueue;
  readonly savedProgress: SyncProgress;
  readonly isSaved: boolean;
  readonly unwrittenCount: number;
  /** Rises with each change. */
  readonly version: number;

  /** `now` and `nextExpiry` are by the server's clock. */
  count(now: number): { atoms: number; nextExpiry: number };
  /** The atoms that a sweep must settle. */
  survey(now: number): Promise<Survey>;
  readonly baseline: Baseline;
  readonly texts: Texts;
  readonly shown: Shown;
}

export interface Survey {
  doubtedOwn: Key[];
  doubtedOthers: Key[];
  /** They have expired, or no held atom gives access to them. */
  unsure: Key[];
}

/** The versions that were held when a full read began, kept until they have been compared with the server's. */
export interface Baseline {
  /** Takes in each held atom that it has no version of yet. */
  keep(): Promise<void>;
  /** Visits those that have not expired. `updatedNow` is that of the version read since, if one was. */
  forEach(now: number, visit: (key: Key, updated: number, updatedNow: number | undefined) => void): Promise<void>;
  read(keys: readonly Key[]): Promise<(Atom | undefined)[]>;
  forget(key: Key): void;
  clear(): Promise<void>;
}

/** How far into one store, known by its seed, the search index has come. */
export interface Watermark {
  seed: number;
  nextSerial: number;
  retiredCount: number;
}

export type IndexedText = [version: number, typeCode: number, name: string, content: string];

export interface TextUpdate {
  added: IndexedText[];
  removed: number[];
  watermark: Watermark;
}

/** What the search index follows. It must never get ahead of the disk, so only committed versions are given. */
export interface Texts {
  saved(): Watermark;
  /** The next step from `from`, or `undefined` when there is none. */
  after(from: Watermark): Promise<TextUpdate | undefined>;
  countAfter(from: Watermark): number;
  codesOf(types: readonly string[]): number[];
}

/** The stored atoms as the user sees them, with edited ones in their place. None of this is written. */
export interface Shown {
  /** An `atom` of `undefined` hides the stored one. */
  setEdited(key: Key, atom: ShownAtom | undefined): void;
  clearEdited(key: Key): void;
  /** What has changed since the last call. */
  takeChanges(): Changes;
  /** Ask it before the next `await`. */
  at(now: number): Snapshot;
  /** Lets go of what is only there for speed. */
  rest(): void;
}

/** Nothing deleted or expired is in it, and secrets are masked. */
export interface Snapshot {
  list(query: ListQuery): Promise<ListWindow>;
  /** Leaves out those that are not shown, as `versions` does. */
  get(keys: readonly Key[]): Promise<ShownAtom[]>;
  versions(versions: readonly number[], limit: number): Promise<ShownAtom[]>;
  edited(): ShownAtom[];
  /** The atom and all under it, both as stored and as edited. A pending delete hides none of it. */
  tree(key: Key): Promise<ShownAtom[]>;
  /** Use it inside `transact`. */
  all(): { count: number; batches: AsyncIterable<ShownAtom[]> };
}

/** What is stored is not what was written. The only cure is to read everything again. */
export class DamagedStoreError extends Error {}
