import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest } from '#electron/local/http/guard.ts';
import { saveAccount } from '#electron/local/worklyn/accounts.ts';
import { type GivenRole, setGrant } from '#electron/local/worklyn/atoms/grants.ts';
import { push } from '#electron/local/worklyn/atoms/push.ts';
import { atomOf, findRow, saveAtom, settleBurial } from '#electron/local/worklyn/atoms/store.ts';
import type { Edit } from '#electron/local/worklyn/atoms/write.ts';
import type { Backend } from '#electron/local/worklyn/backend.ts';
import { serveWorklyn, type WorklynOptions } from '#electron/local/worklyn/server.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import type { PushAnswer } from '#shared/worklyn/sync-client.ts';
import { nameOnlyRoots } from './roots-only-feed.ts';

export interface TestAccount {
  userId: string;
  token: string;
  appId: string;
  /** Straight to the server. */
  transport: Transport;
  /** Through another address, such as a fault proxy's. */
  via(url: string): Transport;
}

export interface TestServerOptions extends Pick<WorklynOptions, 'limits' | 'now' | 'preferredPort'> {
  /** Serves the `worklyn.sqlite` in this folder, new or not, and leaves it there. A profile's is `<profile>/local`. */
  folder?: string;
  /** The first account's id: `owner` by default, and `local` in a profile. */
  userId?: string;
  /** The server's own feed names every atom whose readers changed. */
  feed?: 'every-atom' | 'roots';
}

export interface TestServer {
  url: string;
  port: number;
  account: TestAccount;
  backend: Backend;
  /** Bugs and disk faults, which callers saw as `busy`. */
  faults: unknown[];
  /** The same `userId` gets the same token, across restarts too. */
  addAccount(userId?: string): TestAccount;
  /** Stores atoms as they are, unchecked, as history older than the feed: an open reader is told to reload. */
  seed(atoms: Iterable<Atom>): void;
  /** Real writes with feed rows, any number in one commit, with no HTTP. */
  write(edits: Edit[], userId?: string): PushAnswer[];
  share(atom: string, userId: string, role?: GivenRole): void;
  revoke(atom: string, userId: string): void;
  /** As stored, deleted or not. */
  atom(id: string): Atom | undefined;
  head(userId?: string): number;
  /** Ages every feed row out, so that a cursor behind the head is answered `reload`. */
  forgetFeed(): void;
  close(): Promise<void>;
}

const APP_ID = 'worklyn-companion';

function testAccount(userId: string, token: string, url: string): TestAccount {
  const via =
    (base: string): Transport =>
    (path, init) => {
      const headers = new Headers(init?.headers);
      headers.set('authorization', `Bearer ${token}`);
      headers.set('x-app-id', APP_ID);
      return fetch(base + path, { ...init, headers, redirect: 'manual' });
    };
  return { userId, token, appId: APP_ID, transport: via(url), via };
}

function seed({ database, events }: Backend, defaultOwner: string, atoms: Iterable<Atom>): void {
  database.run('PRAGMA cache_size = -400000');
  database.transaction(() => {
    const deleted: string[] = [];
    for (const { role: _role, ...atom } of atoms) {
      saveAtom(database, { ...atom, ownerId: atom.ownerId ?? defaultOwner });
      if (atom.deleted) deleted.push(atom.id);
    }
    for (const id of deleted) settleBurial(database, id, true);
    // A cursor with no row behind it is what retention leaves.
    for (const { id } of database.all<{ id: string }>('UPDATE accounts SET head = head + 1 RETURNING id')) {
      events.emit(`feed:${id}`);
    }
  });
  database.run('PRAGMA cache_size = -2000');
}

/** The app's own Worklyn server, in this process. */
export async function startWorklynServer(options: TestServerOptions = {}): Promise<TestServer> {
  const folder = options.folder ?? mkdtempSync(join(tmpdir(), 'worklyn-server-'));
  const tokenFile = join(folder, 'token');
  const isProfile = existsSync(tokenFile);
  const userId = options.userId ?? (isProfile ? 'local' : 'owner');
  const token = isProfile ? readFileSync(tokenFile, 'utf8') : digest(userId);
  const faults: unknown[] = [];
  const onFault = (thrown: unknown): void => void faults.push(thrown);
  const server = await serveWorklyn({ ...options, folder, account: { userId, token }, onFault });
  const { url, port, backend } = server;
  if (options.feed === 'roots') nameOnlyRoots(backend);

  return {
    url,
    port,
    backend,
    faults,
    account: testAccount(userId, token, url),
    addAccount(id = `account-${randomUUID()}`) {
      saveAccount(backend, { userId: id, token: digest(id) });
      return testAccount(id, digest(id), url);
    },
    seed: (atoms) => seed(backend, userId, atoms),
    write: (edits, account = userId) =>
      push(
        backend,
        { account },
        edits.map((edit) => ({ opId: randomUUID(), ...edit })),
      ),
    share: (atom, account, role = 'viewer') => setGrant(backend, atom, account, role),
    revoke: (atom, account) => setGrant(backend, atom, account, undefined),
    atom(id) {
      const row = findRow(backend.database, id);
      return row && atomOf(row);
    },
    head: (account = userId) => backend.feed.head(account),
    forgetFeed: () => backend.database.run('DELETE FROM feed'),
    async close() {
      await server.close();
      if (!options.folder) rmSync(folder, { recursive: true, force: true });
    },
  };
}
