import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pickBy } from 'es-toolkit';
import { z } from 'zod';
import { createStore, type StoreApi } from 'zustand/vanilla';
import type { FoundAgent, IreneAgent, NewAgent } from '#shared/ipc/irene.ts';
import { createIreneClient, type IreneClient } from '#shared/irene/client.ts';
import { authModeSchema, END_USER_HEADER, KEY_HEADER } from '#shared/irene/wire.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { parseAddress, parseHeaderValue } from '../connections/address.ts';
import type { Secrets } from '../connections/secrets.ts';
import { createTransport, type Endpoint } from '../connections/transport.ts';
import type { Platform, Unsubscribe } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';
import { anonymousClient, probe } from './probe.ts';

const savedSchema = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  authMode: authModeSchema,
  endUser: z.string(),
  allowPlainHttp: z.boolean(),
  hasKey: z.boolean(),
});
type Saved = z.infer<typeof savedSchema>;

/** All that the page asks of an agent. Any other path could mint a key, or act on a turn behind its follower's back. */
const RELAYED = /^\/(tools|sessions|files|me\/connect)($|[/?])/;

export type LocalAddress = () => Promise<{ url: string; token: string }>;

export interface IreneAgents {
  store: StoreApi<{ all: IreneAgent[] }>;
  /** For an agent that is not listed, every call fails as offline. */
  client(id: string): IreneClient;
  add(input: NewAgent): Promise<Result<{ agentId: string }>>;
  /** The key is never stored, so the agent is listed for this launch only. */
  addFromEnvironment(given: { url: string; key: string; allowPlainHttp: boolean }): Result;
  addLocal(id: string, address: LocalAddress): void;
  remove(id: string): void;
}

/** `personalKey` is given where the key itself says who the user is. A deploy key can change and leave the id as it is. */
function identify(url: string, endUser: string, personalKey: string): string {
  const hash = createHash('sha256').update(JSON.stringify([url.replace(/^https?:/, ''), endUser, personalKey]));
  return `irene-${hash.digest('hex').slice(0, 16)}`;
}

function headersFor(key: string, endUser = ''): Record<string, string> {
  return pickBy({ [KEY_HEADER]: key, [END_USER_HEADER]: endUser }, Boolean) as Record<string, string>;
}

export function openAgentHost(
  platform: Pick<Platform, 'profile' | 'fetchFor' | 'relay'>,
  secrets: Secrets,
): IreneAgents {
  const fetch = platform.fetchFor('app');
  const file = openJsonFile(join(platform.profile, 'irene', 'agents.json'), {
    version: 1,
    schema: z.object({ agents: z.array(savedSchema) }),
    initial: { agents: [] },
  });
  const store = createStore<{ all: IreneAgent[] }>(() => ({ all: [] }));
  const connections = new Map<string, { client: IreneClient; unrelay: Unsubscribe }>();

  function change(id: string, fields: Partial<IreneAgent>): void {
    store.setState(({ all }) => ({ all: all.map((agent) => (agent.id === id ? { ...agent, ...fields } : agent)) }));
  }

  function setCredential(id: string, credential: IreneAgent['credential']): void {
    if (store.getState().all.some((agent) => agent.id === id && agent.credential !== credential))
      change(id, { credential });
  }

  function unlist(id: string): void {
    connections.get(id)?.unrelay();
    connections.delete(id);
    store.setState(({ all }) => ({ all: all.filter((agent) => agent.id !== id) }));
  }

  function list(agent: IreneAgent, endpoint: () => Endpoint | Promise<Endpoint>): void {
    const send = createTransport(fetch, endpoint);
    const transport: typeof send = async (path, init) => {
      const response = await send(path, init);
      // `/health` takes any key, `/approvals` only the owner's, and a proxy's page says nothing about either.
      const judgesKey = !/^\/(health|approvals)/.test(path) && response.headers.get('content-type')?.includes('json');
      if (judgesKey && (response.ok || response.status === 401))
        setCredential(agent.id, response.ok ? 'present' : 'expired');
      return response;
    };
    connections.set(agent.id, {
      client: createIreneClient(transport),
      unrelay: platform.relay.add(agent.id, async (path, init) => {
        if (!RELAYED.test(path)) throw new Error('that call is not for the page');
        return transport(path, init);
      }),
    });
    store.setState(({ all }) => ({ all: [...all.filter(({ id }) => id !== agent.id), agent] }));
  }

  function listSaved({ hasKey, ...agent }: Saved): void {
    list({ ...agent, source: 'saved', credential: 'present' }, () => {
      const reading = hasKey ? secrets.read(agent.id) : ({ state: 'present', secret: '' } as const);
      if (reading.state === 'present') return { ...agent, headers: headersFor(reading.secret, agent.endUser) };
      setCredential(agent.id, reading.state);
      throw new Error(reading.state === 'locked' ? 'its key is in a locked keyring' : 'its key is needed again');
    });
  }

  function save(id: string, ...agent: Saved[]): void {
    file.update({ agents: [...file.getState().agents.filter((other) => other.id !== id), ...agent] });
  }

  async function keyFor({ url, allowPlainHttp }: FoundAgent, { key, emailed }: NewAgent): Promise<Result<string>> {
    if (!emailed) return parseHeaderValue(key, 'key');
    return anonymousClient(fetch, url, allowPlainHttp).finishSignIn(emailed.email, emailed.code);
  }

  for (const agent of file.getState().agents) listSaved(agent);

  return {
    store,
    client: (id) =>
      connections.get(id)?.client ?? createIreneClient(() => Promise.reject(new Error('it is not connected'))),

    async add(input) {
      const found = await probe(fetch, input.address, input.allowPlainHttp);
      if (!found.ok) return found;
      const endUser = parseHeaderValue(input.endUser, 'end user');
      if (!endUser.ok) return endUser;
      const key = await keyFor(found.value, input);
      if (!key.ok) return key;

      const endpoint = { ...found.value, headers: headersFor(key.value, endUser.value) };
      const tried = await createIreneClient(createTransport(fetch, () => endpoint)).sessions();
      if (!tried.ok) return tried.status === 401 ? failure('refused', 'The agent does not accept that key.') : tried;

      const isPersonal = found.value.authMode === 'users' || key.value.startsWith('iru_');
      const id = identify(found.value.url, endUser.value, isPersonal ? key.value : '');
      const agent = { ...found.value, id, endUser: endUser.value, hasKey: Boolean(key.value) };
      if (agent.hasKey) secrets.save(id, key.value, input);
      save(id, agent);
      listSaved(agent);
      return success({ agentId: id });
    },

    addFromEnvironment(given) {
      const url = parseAddress(given.url);
      if (!url.ok) return url;
      const key = parseHeaderValue(given.key, 'key');
      if (!key.ok) return key;
      const id = identify(url.value, '', key.value);
      const headers = headersFor(key.value);
      let found: FoundAgent | undefined;
      const unprobed = {
        url: url.value,
        name: new URL(url.value).host,
        authMode: 'key',
        allowPlainHttp: false,
      } as const;
      list({ ...unprobed, id, source: 'environment', endUser: '', credential: 'present' }, async () => {
        if (found) return { ...found, headers };
        const probed = await probe(fetch, url.value, given.allowPlainHttp);
        if (!probed.ok)
          throw new Error(probed.code === 'insecure' ? `${probed.error} Start with --allow-http` : 'no agent answers');
        found = probed.value;
        change(id, found);
        return { ...found, headers };
      });
      return success();
    },

    addLocal(id, address) {
      const local = { name: 'Local Irene', url: '', authMode: 'key', endUser: '', allowPlainHttp: false } as const;
      list({ ...local, id, source: 'local', credential: 'present' }, async () => {
        const { url, token } = await address();
        return { url, headers: headersFor(token) };
      });
    },

    remove(id) {
      save(id);
      secrets.remove(id);
      unlist(id);
    },
  };
}
