import { throttle } from 'es-toolkit';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { openDatabase } from '../../storage/database.ts';

/** Every write waits for the disk, so keystrokes share one. */
const WRITE_EVERY_MS = 250;
const RETRY_MS = 2000;

const SCHEMA = `
  CREATE TABLE drafts (key TEXT PRIMARY KEY, text TEXT NOT NULL);
  CREATE TABLE adopted (key TEXT PRIMARY KEY) WITHOUT ROWID`;

/** Text that has been typed and not yet sent, by key. */
export interface DraftStore {
  all(): Record<string, string>;
  /** Gives the outcome of the latest write, which may be an earlier text's. */
  set(key: string, text: string): Result;
  /** Takes each key once only: Chromium can forget that its copy was removed, and offer a sent draft again. */
  adopt(drafts: Record<string, string>): Result<Record<string, string>>;
  /** Leaves no trace of their text in the file, and gives their keys. */
  erase(matches: (key: string) => boolean): string[];
  /** Writes now what is not on disk yet. */
  flush(): Result;
  close(): void;
}

export function openDraftStore(file: string): DraftStore {
  const database = openDatabase(file, [SCHEMA], { isOnlyCopy: true });
  const put = (key: string, text: string): number =>
    text
      ? database.run('INSERT OR REPLACE INTO drafts VALUES (?, ?)', key, text)
      : database.run('DELETE FROM drafts WHERE key = ?', key);
  const markAdopted = (key: string): boolean => database.run('INSERT OR IGNORE INTO adopted VALUES (?)', key) > 0;
  const unwritten = new Map<string, string>();
  let outcome: Result = success();
  let retry: NodeJS.Timeout | undefined;

  function write<Value>(work: () => Value): Result<Value> {
    try {
      return success(database.transaction(work));
    } catch (thrown) {
      return failure('disk', `Your draft could not be saved (${messageOf(thrown)}). Free some disk space.`);
    }
  }

  function flush(): Result {
    if (unwritten.size === 0) return success();
    outcome = write(() => {
      for (const [key, text] of unwritten) put(key, text);
      return undefined;
    });
    clearTimeout(retry);
    if (outcome.ok) unwritten.clear();
    else retry = setTimeout(flush, RETRY_MS);
    return outcome;
  }

  const flushSoon = throttle(flush, WRITE_EVERY_MS);

  function all(): Record<string, string> {
    const stored = database.all<{ key: string; text: string }>('SELECT key, text FROM drafts');
    const texts = new Map([...stored.map(({ key, text }) => [key, text] as const), ...unwritten]);
    return Object.fromEntries([...texts].filter(([, text]) => text));
  }

  return {
    all,
    flush,
    set(key, text) {
      unwritten.set(key, text);
      // A draft is emptied when it has been sent, and must not come back after a crash to be sent again.
      if (text) flushSoon();
      else flush();
      return outcome;
    },
    adopt: (drafts) =>
      write(() => {
        const held = all();
        const fresh = Object.entries(drafts).filter(([key]) => markAdopted(key) && !held[key]);
        for (const [key, text] of fresh) put(key, text);
        return Object.fromEntries(fresh);
      }),
    erase(matches) {
      const keys = Object.keys(all()).filter(matches);
      for (const key of keys) unwritten.set(key, '');
      if (flush().ok) database.eraseDeleted();
      return keys;
    },
    close() {
      flush();
      flushSoon.cancel();
      clearTimeout(retry);
      database.close();
    },
  };
}
