import { hash, randomInt } from 'node:crypto';
import { join } from 'node:path';
import { once } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { isChangedSince, type KeptItem, type LostItem } from '#shared/ipc/lost.ts';
import type { States } from '#shared/ipc/table.ts';
import { type Result, success } from '#shared/result.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Ipc } from '../../services.ts';
import { openDatabase } from '../../storage/database.ts';
import { wasMade } from '../../storage/set-aside.ts';
import type { OutboxApi } from '../outbox/start.ts';
import { editsToPutBack, withWhatTheyNeed } from './put-back.ts';

/** One row for each version, so that a comparison which is repeated after a kill adds nothing. */
const SCHEMA = `CREATE TABLE lost (
  key INTEGER PRIMARY KEY, atom TEXT NOT NULL, updated INTEGER NOT NULL, item TEXT NOT NULL, UNIQUE (updated, atom)
)`;
const ITEMS = { table: 'lost', column: 'item' };

/** What restored servers have lost. It may be the only copy, so it is here and not in IndexedDB, and outlives a sign-out. */
export interface LostItems {
  count(workspaceId: string): number;
  /** A comparison with the server is complete, whether or not it found anything. */
  onKept(listener: (workspaceId: string) => void): void;
  /** The replica has come level with the server, so no comparison is still to come. */
  noteLevel(workspaceId: string): void;
  /** Moves items to the outbox. With no `keys`, all but those that were changed on the server since. */
  sendAgain(workspaceId: string, keys?: number[]): Result;
}

export interface LostServices {
  ipc: Ipc;
  workspaces: Pick<Workspaces, 'each'>;
  outbox: OutboxApi;
}

export function serveLostItems({ ipc, workspaces, outbox }: LostServices): LostItems {
  const counts = createStore<States['lost']>(() => ({}));
  const listeners: ((workspaceId: string) => void)[] = [];

  const storeOf = perWorkspace(workspaces, ({ id, folder, signal }) => {
    const file = join(folder, 'lost.sqlite');
    // Most workspaces never need one.
    const database = once(() => {
      const opened = openDatabase(file, [SCHEMA], { isOnlyCopy: true });
      signal.addEventListener('abort', opened.close);
      return opened;
    });
    const recount = (): void => counts.setState({ [id]: database().value<number>('SELECT count(*) FROM lost') ?? 0 });
    if (wasMade(file)) recount();
    return {
      list: (limit = -1): KeptItem[] =>
        wasMade(file) ? database().json<KeptItem>(ITEMS, 'ORDER BY updated DESC LIMIT ?', limit) : [],
      keep(items: LostItem[]): void {
        database().transaction(() => {
          for (const item of items) {
            const key = randomInt(2 ** 47);
            const row = [key, item.atom.id, Date.parse(item.atom.updated), JSON.stringify({ ...item, key })];
            database().run('INSERT OR REPLACE INTO lost VALUES (?, ?, ?, ?)', ...row);
          }
        });
        recount();
      },
      remove(keys: number[]): void {
        database().run('DELETE FROM lost WHERE key IN (SELECT value FROM json_each(?))', JSON.stringify(keys));
        database().eraseDeleted();
        recount();
      },
    };
  });

  function sendAgain(workspaceId: string, keys?: number[]): Result {
    const store = storeOf(workspaceId);
    const all = store.list();
    const chosen = all.filter((item) => (keys ? keys.includes(item.key) : !isChangedSince(item)));
    const items = withWhatTheyNeed(chosen, all);
    if (items.length === 0) return success();
    const sentKeys = items.map(({ key }) => key);
    // Under a key, so that a kill before the next line cannot have them queued twice.
    const queued = outbox.queueOnce(workspaceId, `lost:${hash('sha256', sentKeys.join())}`, editsToPutBack(items));
    if (queued.ok) store.remove(sentKeys);
    return queued;
  }

  function noteLevel(workspaceId: string): void {
    for (const listener of listeners) listener(workspaceId);
  }

  ipc.publish('lost', counts);
  ipc.handle('lost.keep', ({ workspaceId, items, isLast }) => {
    if (items.length > 0) storeOf(workspaceId).keep(items);
    if (isLast) noteLevel(workspaceId);
  });
  ipc.handle('lost.list', ({ workspaceId, limit }) => storeOf(workspaceId).list(limit));
  ipc.handle('lost.sendAgain', ({ workspaceId, keys }) => sendAgain(workspaceId, keys));
  ipc.handle('lost.discard', ({ workspaceId, keys }) => {
    const store = storeOf(workspaceId);
    store.remove(keys ?? store.list().map(({ key }) => key));
  });

  return {
    sendAgain,
    noteLevel,
    count: (workspaceId) => counts.getState()[workspaceId] ?? 0,
    onKept: (listener) => void listeners.push(listener),
  };
}
