import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFileSync } from 'atomically';
import { Mutex, withTimeout } from 'es-toolkit';
import { z } from 'zod';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { createBackoff } from '#shared/http/backoff.ts';
import type { BackupList } from '#shared/ipc/storage.ts';
import { AGENT_LIMITS } from '../agents/limits.ts';
import type { Platform } from '../services.ts';
import { isSuspect } from '../storage/integrity.ts';
import { openJsonFile } from '../storage/json-file.ts';
import type { StoreCheck } from '../storage/stores.ts';
import { DATABASES, LOCAL_FOLDER } from './backups/layout.ts';
import { type Child, connectChild } from './channel.ts';
import { newToken } from './http/guard.ts';

const DEFAULT_PORT = 8735;
const DEFAULT_IRENE_PORT = 8736;
/** Irene starts unasked, for clients that expect it at its port, but only after the first heartbeat and sync are served. */
const IRENE_DELAY_MS = 1000;
const APP_ID = 'worklyn-companion';
/** Long enough to end an agent that ignores SIGTERM. */
const CLOSE_WAIT_MS = 3000 + AGENT_LIMITS.killGraceMs;
/** A server that ran this long was not failing at start, so it is restarted without delay. */
const STEADY_MS = 30_000;

export interface LocalAddress {
  url: string;
  token: string;
  appId: string;
  tokenFile: string;
}

export interface LocalState {
  /** Absent until it is open, and while it restarts. A new object each time that the server has started. */
  address: LocalAddress | undefined;
  /** Absent until the Irene server has started, shortly after. */
  ireneUrl?: string;
  hasSample: boolean;
}

export interface LocalHost {
  /** Names the workspace, whose port can change. */
  id: string;
  userId: string;
  /** Whether it has ever been opened in this profile. */
  readonly isCreated: boolean;
  store: Pick<StoreApi<LocalState>, 'getState' | 'subscribe'>;
  /** Starts the server unless it runs, and throws the reason when it cannot. `sample` counts only the first time ever. */
  open(options?: { sample?: boolean }): Promise<LocalAddress>;
  /** The Irene server's address and key, once it runs. Opens the workspace if need be. */
  openIrene(): Promise<{ url: string; token: string }>;
  setSample(isWanted: boolean): Promise<void>;
  listBackups(): Promise<BackupList>;
  backUp(reason: 'automatic' | 'manual'): Promise<void>;
  /** Backs up the present first. The servers stop meanwhile, and requests wait for them. */
  restore(backupId: string): Promise<void>;
  /** Every store in the profile, whether or not this workspace is in use. */
  checkStores(): Promise<StoreCheck[]>;
  /** For good: it is the app that is closing. */
  close(): Promise<void>;
}

/** Deleting the file is how a user gets a new token. */
function readOrMakeToken(file: string): string {
  const stored = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (stored) return stored;
  const token = newToken();
  writeFileSync(file, token, { mode: 0o600 });
  return token;
}

export function createLocalHost({
  profile,
  forkLocalServer,
  log,
}: Pick<Platform, 'profile' | 'forkLocalServer' | 'log'>): LocalHost {
  const folder = join(profile, LOCAL_FOLDER);
  const tokenFile = join(folder, 'token');
  const identity = openJsonFile(join(profile, 'local.json'), {
    version: 1,
    schema: z.object({ id: z.string(), isCreated: z.boolean() }),
    initial: { id: `local-${randomUUID()}`, isCreated: false },
  });
  if (!identity.getState().isCreated) identity.update({});
  // The same in every profile, so that a database still has its owner when it is all that was restored.
  const userId = 'local';
  const store = createStore<LocalState>(() => ({ address: undefined, hasSample: false }));
  const closing = new AbortController();
  const backoff = createBackoff({ firstMs: 100 });
  let preferredPort = DEFAULT_PORT;
  let irenePort = DEFAULT_IRENE_PORT;
  let ireneStarted: Promise<{ url: string; port: number }> | undefined;
  let child: Child | undefined;
  const choreLock = new Mutex();
  let isRestoring = false;
  let choreChild: Child | undefined;
  let started: Promise<LocalAddress> | undefined;

  /** Backups, restores, checks and recoveries never overlap. */
  async function exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    await choreLock.acquire();
    try {
      if (closing.signal.aborted) throw new Error('The local workspace is closed.');
      return await work();
    } finally {
      choreLock.release();
    }
  }

  async function stopServer(): Promise<void> {
    const current = child;
    if (!current) return;
    // Every commit is already on disk, so a server that does not answer can be ended safely.
    await withTimeout(() => current.commands.close(), CLOSE_WAIT_MS).catch(() => log.warn('local.close-unanswered'));
    current.kill();
  }

  /** The server comes back by itself, once the chore that stopped it is over. */
  async function interruptServer(): Promise<void> {
    const exited = child?.exited;
    await stopServer();
    await exited;
  }

  function chore<Value>(work: (helper: Child) => Promise<Value>): Promise<Value> {
    return exclusively(async () => {
      choreChild = connectChild(forkLocalServer(), log);
      try {
        return await work(choreChild);
      } finally {
        choreChild.kill();
        // A database is recovered as the server starts.
        if (DATABASES.some((path) => isSuspect(join(folder, path)))) await interruptServer();
      }
    });
  }

  async function start(sample: boolean): Promise<LocalAddress> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const token = readOrMakeToken(tokenFile);
    const { current, wasRecovered, url, port, hasSample } = await exclusively(async () => {
      const current = connectChild(forkLocalServer(), log);
      child = current;
      const prepared = await current.commands.prepare({ profile, isCreated: identity.getState().isCreated });
      return { current, ...prepared, ...(await current.commands.start({ folder, userId, token, preferredPort })) };
    });
    const isNew = !identity.getState().isCreated;
    const addsSample = isNew && sample && !wasRecovered;
    if (addsSample) await current.commands.setSample(true);
    if (isNew) identity.update({ isCreated: true });
    preferredPort = port;
    const address = { url, token, appId: APP_ID, tokenFile };
    store.setState({ address, hasSample: hasSample || addsSample });
    void restartAfterExit(current);
    void startIreneSoon();
    return address;
  }

  function open({ sample = false } = {}): Promise<LocalAddress> {
    started ??= start(sample).catch((thrown) => {
      child?.kill();
      started = undefined;
      throw thrown;
    });
    return started;
  }

  async function openIrene(): Promise<{ url: string; token: string }> {
    const { token } = await open();
    if (!child) throw new Error('The local workspace is not open.');
    ireneStarted ??= child.commands.startIrene({
      folder: join(folder, 'irene'),
      token,
      preferredPort: irenePort,
    });
    const { url, port } = await ireneStarted.catch((thrown) => {
      ireneStarted = undefined;
      throw thrown;
    });
    irenePort = port;
    if (url !== store.getState().ireneUrl) store.setState({ ireneUrl: url });
    return { url, token };
  }

  async function startIreneSoon(): Promise<void> {
    await sleep(IRENE_DELAY_MS, undefined, { ref: false });
    if (!closing.signal.aborted) await openIrene().catch(() => log.error('local.irene-failed'));
  }

  async function restartAfterExit(current: Child): Promise<void> {
    const since = performance.now();
    const code = await current.exited;
    started = undefined;
    ireneStarted = undefined;
    store.setState({ address: undefined, ireneUrl: undefined });
    if (closing.signal.aborted) return;
    log.error('local.exited', { code });
    if (performance.now() - since > STEADY_MS) backoff.reset();
    while (!closing.signal.aborted && !store.getState().address) {
      await backoff.wait(closing.signal);
      await open().catch(() => log.warn('local.restart-failed'));
    }
  }

  return {
    id: identity.getState().id,
    userId,
    get isCreated() {
      return identity.getState().isCreated;
    },
    store,
    open,
    openIrene,
    async setSample(isWanted) {
      await open();
      await child?.commands.setSample(isWanted);
      store.setState({ hasSample: isWanted });
    },
    async listBackups() {
      await open();
      return (child as Child).commands.listBackups(profile);
    },
    async backUp(reason) {
      await open();
      await chore((helper) => helper.commands.backUp({ profile, reason }));
    },
    async restore(id) {
      await open();
      await chore(async (helper) => {
        isRestoring = true;
        await interruptServer();
        await helper.commands.restore({ profile, id }).finally(() => {
          isRestoring = false;
        });
      });
      await open();
    },
    checkStores: () => chore((helper) => helper.commands.checkStores(profile)),
    async close() {
      closing.abort();
      // A restore is left to finish, since the servers are stopped and it must not end half done.
      if (isRestoring) await choreLock.acquire().then(() => choreLock.release());
      choreChild?.kill();
      await stopServer();
    },
  };
}
