import type { Result } from '../result.ts';
import type { Atom } from './atom.ts';

// What the screens, and the main process, can ask of a replica.

/** An atom with its pending edits replayed on top. */
export interface ShownAtom extends Atom {
  /** It has edits that the server has not confirmed. */
  isPending?: true;
  /** A `secret`: its content, source and metadata were left out. */
  isMasked?: true;
}

export interface CalendarDay {
  year: number;
  /** January is 1. */
  month: number;
  day: number;
}

export type ListSource =
  | { kind: 'all' }
  /** Due on or before that day. */
  | { kind: 'due'; by: CalendarDay }
  /** What others gave the account access to: the roots, not what is under them. */
  | { kind: 'shared' }
  /** `referrers` name `id` in their `refs`. */
  | { kind: 'children' | 'members' | 'referrers'; id: string };

export interface ListQuery {
  source: ListSource;
  types?: readonly string[];
  exceptTypes?: readonly string[];
  /** An atom with no status has the status `''`. */
  statuses?: readonly string[];
  exceptStatuses?: readonly string[];
  /** The default is `updated`. Atoms with no name, or no due date, come last in either direction. */
  sort?: 'updated' | 'created' | 'name' | 'due';
  /** By default times run from the newest, names from A, and due dates from the earliest. */
  isReversed?: boolean;
  offset?: number;
  limit: number;
}

export interface ListWindow {
  total: number;
  offset: number;
  atoms: ShownAtom[];
  /** Of the source, before any filter. */
  typeCounts: Record<string, number>;
  /** After the type filter and before the status filter. */
  statusCounts: Record<string, number>;
}

export interface AtomDetail {
  atom: ShownAtom;
  /** Those that the account can read, the root first. */
  ancestors: ShownAtom[];
  /** The containers that it is a member of. */
  containers: ShownAtom[];
  /** What `refs` names, by reference name. One that cannot be read is left out. */
  references: Record<string, ShownAtom>;
}

export interface Highlighted {
  text: string;
  /** `[start, end)` in UTF-16 units of `text`, in order and never overlapping. */
  ranges: [number, number][];
}

export interface SearchQuery {
  text: string;
  types?: readonly string[];
  limit: number;
}

export interface SearchHit {
  atom: ShownAtom;
  name: Highlighted;
  /** A line of the content around its first match, with `…` where it was cut. */
  snippet: Highlighted;
}

export interface SearchAnswer {
  /** Best first. */
  hits: SearchHit[];
  /** False while the index is catching up; a change is announced when it has. */
  isComplete: boolean;
}

/** What the worker answers. Everything works offline, and nothing deleted or expired is ever given. */
export interface ReplicaReader {
  list(query: ListQuery): Promise<ListWindow>;
  /** `undefined` for each id that is not held. */
  getMany(ids: readonly string[]): Promise<(ShownAtom | undefined)[]>;
  detail(id: string): Promise<AtomDetail | undefined>;
  search(query: SearchQuery): Promise<SearchAnswer>;
  /** Loads the search index, for when a search is likely to follow. */
  prepareSearch(): Promise<void>;
  /** The user opened this atom: it, its children and its members are read ahead of the background crawl. */
  prioritize(id: string): Promise<void>;
  /** Begins to read everything from the server again. What is held stays browsable. */
  readAgain(): Promise<Result>;
}

/** One side of a change to an atom: as it was, or as it is. It says which lists can hold it. */
export interface ChangedAtom {
  id: string;
  type: string;
  /** Its parent, its containers and what it refers to. */
  linkedIds: string[];
  isDue: boolean;
  /** It came or went, so counts have changed too. */
  changesCounts: boolean;
}

/** `all` when they are too many to name, or a whole tree may have come or gone. */
export type Changes = ChangedAtom[] | 'all';
