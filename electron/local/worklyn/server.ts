import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { type Listener, listen } from '../http/listen.ts';
import { type Account, saveAccount } from './accounts.ts';
import { createApp } from './app.ts';
import { createFeed } from './atoms/feed.ts';
import type { Backend } from './backend.ts';
import { openWorklynDatabase } from './database.ts';
import { CHECKS_PER_SILENCE, createSilenceCheck } from './errands/silence.ts';
import { prepareBucket } from './files/bucket.ts';
import { DEFAULT_LIMITS, type Limits } from './limits.ts';
import { discardOld } from './retention.ts';

const DISCARD_EVERY_MS = 60 * 60_000;
/** Soon enough for an app that is only ever open briefly, and off the start-up path. */
const FIRST_DISCARD_MS = 60_000;

export interface WorklynOptions {
  /** Holds the database and the files. */
  folder: string;
  /** The workspace's own account. */
  account: Account;
  preferredPort?: number;
  limits?: Partial<Limits>;
  now?(): number;
  onFault(thrown: unknown): void;
}

export interface WorklynServer extends Listener {
  backend: Backend;
}

export async function serveWorklyn(options: WorklynOptions): Promise<WorklynServer> {
  const { folder, account, now = Date.now, onFault } = options;
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const database = openWorklynDatabase(join(folder, 'worklyn.sqlite'));
  const basics = { database, limits, now, events: new EventEmitter().setMaxListeners(0) };
  const bucket = { folder: join(folder, 'files'), secret: account.token };
  const backend: Backend = { ...basics, feed: createFeed(basics), bucket, onFault };
  saveAccount(backend, account);
  prepareBucket(backend);
  const listener = await listen(createApp(backend, account.userId), options.preferredPort);

  const guarded = (chore: (backend: Backend) => void) => (): void => {
    try {
      chore(backend);
    } catch (thrown) {
      onFault(thrown);
    }
  };
  const timers = [
    setInterval(guarded(createSilenceCheck(backend)), limits.runSilenceMs / CHECKS_PER_SILENCE),
    setTimeout(guarded(discardOld), FIRST_DISCARD_MS),
    setInterval(guarded(discardOld), DISCARD_EVERY_MS),
  ];
  return {
    ...listener,
    backend,
    async close() {
      for (const timer of timers) clearTimeout(timer);
      await listener.close();
      database.close();
    },
  };
}
