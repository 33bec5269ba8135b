import type { CallResult } from '#shared/http/call.ts';
import type { ServerChoice, WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { readUserId } from '#shared/worklyn/account-client.ts';
import type { Fetch, Lane, Platform } from '../services.ts';
import { type Account, type AccountsFile, workspaceIdOf } from './accounts-file.ts';
import type { Registry } from './registry.ts';
import type { Secrets } from './secrets.ts';
import { createTransport, type Endpoint } from './transport.ts';
import { parseServer, parseToken, type Server, worklynEndpoint } from './worklyn-endpoint.ts';

export interface ServerAccounts {
  /** Opens an account with a token that is never stored. */
  openWithToken(account: Account, token: string): string;
  openSaved(account: Account): boolean;
  whoOwns(server: Server, token: string): Promise<CallResult<string>>;
  signIn(choice: ServerChoice, token: string): Promise<Result<string>>;
  unlock(id: string): boolean;
  keepToken(id: string): void;
  signOut(choice: { id: string; erase: boolean }): Promise<void>;
}

interface Parts extends Pick<Platform, 'fetchFor'> {
  file: AccountsFile;
  secrets: Secrets;
  registry: Registry;
}

const secretName = (id: string): string => `worklyn:${id}`;

export function createServerAccounts({ fetchFor, file, secrets, registry }: Parts): ServerAccounts {
  const endpoints = new Map<string, Endpoint>();

  function endpointOf(id: string): Endpoint {
    const endpoint = endpoints.get(id);
    if (!endpoint) throw new Error('not signed in');
    return endpoint;
  }

  /** Requests go on after a 401, so one that the server gave by mistake mends itself. */
  function watchingCredential(id: string, lane: Lane): Fetch {
    return async (url, init) => {
      const used = endpoints.get(id);
      const response = await fetchFor(lane)(url, init);
      const fromServer = /json|event-stream/.test(response.headers.get('content-type') ?? '');
      if (fromServer && used === endpoints.get(id) && (response.ok || response.status === 401)) {
        registry.update(id, { credential: response.ok ? 'present' : 'expired' });
      }
      return response;
    };
  }

  function open(account: Account, state: Pick<WorkspaceSummary, 'credential' | 'tokenPlace'>, token?: string): string {
    const id = workspaceIdOf(account);
    if (token) endpoints.set(id, worklynEndpoint(account, token));
    const summary = { ...account, ...state, id, kind: 'server', label: new URL(account.url).host } as const;
    if (registry.summaryOf(id)) {
      registry.update(id, summary);
      registry.reconnect(id);
    } else {
      registry.add(summary, (lane) => createTransport(watchingCredential(id, lane), () => endpointOf(id)));
    }
    return id;
  }

  function openSaved(account: Account): boolean {
    const name = secretName(workspaceIdOf(account));
    const reading = secrets.read(name);
    const token = reading.state === 'present' ? reading.secret : undefined;
    open(account, { credential: reading.state, tokenPlace: secrets.placeOf(name) }, token);
    return token !== undefined;
  }

  const whoOwns: ServerAccounts['whoOwns'] = (server, token) =>
    readUserId(createTransport(fetchFor('device'), () => worklynEndpoint(server, token)));

  const otherAccounts = (id: string): Account[] =>
    file.getState().accounts.filter((each) => workspaceIdOf(each) !== id);

  return {
    openSaved,
    whoOwns,
    openWithToken: (account, token) => open(account, { credential: 'present', tokenPlace: 'environment' }, token),
    async signIn(choice, typedToken) {
      const server = parseServer(choice);
      if (!server.ok) return server;
      const token = parseToken(typedToken);
      if (!token.ok) return token;
      const owner = await whoOwns(server.value, token.value);
      if (!owner.ok) {
        return owner.status === 401 ? failure(owner.code, 'The server does not accept this token and app id.') : owner;
      }
      const account = { ...server.value, userId: owner.value };
      const id = workspaceIdOf(account);
      secrets.save(secretName(id), token.value, choice);
      file.update({ accounts: [...otherAccounts(id), account] });
      openSaved(account);
      return success(id);
    },
    unlock: (id) => file.getState().accounts.some((account) => workspaceIdOf(account) === id && openSaved(account)),
    keepToken(id) {
      const name = secretName(id);
      const reading = secrets.read(name);
      if (reading.state !== 'present') throw new Error('Sign in again first: there is no token to keep.');
      secrets.save(name, reading.secret, { privateFile: true });
      registry.update(id, { tokenPlace: secrets.placeOf(name) });
    },
    async signOut({ id, erase }) {
      if (registry.get(id).kind !== 'server') throw new Error('Only an account on a server can be signed out.');
      await registry.signOut(id, { erase });
      endpoints.delete(id);
      secrets.remove(secretName(id));
      file.update({ accounts: otherAccounts(id) });
    },
  };
}
