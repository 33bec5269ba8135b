import type { EventEmitter } from 'node:events';
import type { Database } from '../../storage/database.ts';
import type { Limits } from './limits.ts';

/** What every part of the server works with. */
export interface Backend {
  database: Database;
  limits: Limits;
  now(): number;
  /** Wakes open streams. Topics are `feed:<account>`, `work:<device>` and `run:<id>`. */
  events: EventEmitter;
  feed: Feed;
  bucket: { folder: string; secret: string };
  /** Hears of bugs and disk faults, which callers see only as `busy`. */
  onFault(thrown: unknown): void;
}

export interface FeedEntry {
  account: string;
  atom: string;
  /** The name that the writer pushed under. */
  device?: string;
}

export interface FeedPage {
  /** `json` is the contract's `Change`. An atom written several times is named as often. */
  changes: { cursor: number; atom: string; json: string }[];
  cursor: number;
  more: boolean;
  reload?: true;
}

/** One feed for each account. Its cursors count up from 1 with no gaps. */
export interface Feed {
  head(account: string): number;
  append(entries: FeedEntry[]): void;
  /** Reads at most `limit` rows after `since`, and leaves out what `device` wrote. */
  read(account: string, since: number, limit: number, device?: string): FeedPage;
}

/** What routes behind sign-in can read from their context. */
export interface SignedIn {
  Variables: { account: string };
}
