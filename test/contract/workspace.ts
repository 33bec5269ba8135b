import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import type { Edit } from '#electron/local/worklyn/atoms/write.ts';
import { readEventStream } from '#shared/http/event-stream.ts';
import { type Query, type Transport, withQuery } from '#shared/http/transport.ts';
import {
  startWorklynServer,
  type TestAccount,
  type TestServer,
  type TestServerOptions,
} from '../support/worklyn-server.ts';
import { checkAnswer } from './openapi.ts';

export const DAY = 86_400_000;

export interface Answer {
  status: number;
  body: any;
  headers: Headers;
}

export interface Stream {
  events: { name: string; id: string; data: any }[];
  ended: Promise<unknown>;
  close(): void;
}

/** An account whose every answer is checked against the contract. */
export interface Caller extends TestAccount {
  /** `request` is such as `GET /atoms`. */
  ask(request: string, json?: unknown, headers?: Record<string, string>): Promise<Answer>;
  /** The refusal's status and code, such as `404 notFound`. */
  refusal(request: string, json?: unknown): Promise<string>;
  push(...edits: (Edit & { opId?: string })[]): Promise<any[]>;
  /** Each patch's refusal code, or else its status. */
  outcomes(...edits: Edit[]): Promise<string[]>;
  page(query?: Query): Promise<any>;
  ids(query?: Query): Promise<string[]>;
  pull(since: number, device?: string): Promise<any>;
  follow(path: string, headers?: Record<string, string>): Promise<Stream>;
}

const EVENT_NAMES = ['change', 'head', 'reload', 'run', 'stop', 'browse', 'make', 'output', 'reply', 'done'];

async function follow(transport: Transport, path: string, headers?: Record<string, string>): Promise<Stream> {
  const events: Stream['events'] = [];
  const closing = new AbortController();
  const opened = Promise.withResolvers<void>();
  const ended = readEventStream(transport, path, {
    headers,
    names: EVENT_NAMES,
    idleMs: 60_000,
    signal: closing.signal,
    onOpen: opened.resolve,
    onEvent: ({ name, id, data }) => events.push({ name, id, data: JSON.parse(data) }),
  });
  await Promise.race([opened.promise, ended]);
  return { events, ended, close: () => closing.abort() };
}

function callerFor(account: TestAccount): Caller {
  const transport: Transport = async (path, init) => {
    const response = await account.transport(path, init);
    await checkAnswer(init?.method ?? 'GET', path, response);
    return response;
  };
  const ask: Caller['ask'] = async (request, json, headers) => {
    const [method, path = ''] = request.split(' ');
    const response = await transport(path, { method, headers, body: JSON.stringify(json) });
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  };
  const push: Caller['push'] = async (...edits) =>
    (await ask('POST /sync', { patches: edits.map((edit) => ({ opId: randomUUID(), ...edit })) })).body;
  const page: Caller['page'] = async (query) => (await ask(`GET ${withQuery('/atoms', query)}`)).body;
  return {
    ...account,
    transport,
    ask,
    push,
    page,
    async refusal(request, json) {
      const { status, body } = await ask(request, json);
      return `${status} ${body.code}`;
    },
    outcomes: async (...edits) => (await push(...edits)).map(({ code, status }) => code ?? status),
    ids: async (query) => (await page(query)).atoms.map(({ id }: { id: string }) => id),
    pull: async (since, device) => (await ask(`GET ${withQuery('/sync', { since, device })}`)).body,
    follow: (path, headers) => follow(transport, path, headers),
  };
}

export interface Workspace {
  server: TestServer;
  me: Caller;
  other: Caller;
  third: Caller;
  /** It stands still until a test moves it. */
  clock: { now: number };
}

/** A real server with three accounts, closed when the test ends. */
export async function openWorkspace(options: TestServerOptions = {}): Promise<Workspace> {
  const clock = { now: Date.UTC(2026, 2, 10, 12) };
  const server = await startWorklynServer({ now: () => clock.now, userId: 'me', ...options });
  onTestFinished(async () => {
    await server.close();
    expect(server.faults).toEqual([]);
  });
  const [other, third] = [server.addAccount('other'), server.addAccount('third')];
  return { server, clock, me: callerFor(server.account), other: callerFor(other), third: callerFor(third) };
}

export const task = (id: string, set?: Edit['set'], rest?: Partial<Edit>): Edit => ({ id, type: 'task', set, ...rest });
export const note = (id: string, set?: Edit['set'], rest?: Partial<Edit>): Edit => ({ id, type: 'note', set, ...rest });
