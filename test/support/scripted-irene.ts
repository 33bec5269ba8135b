import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { ROLES } from '#electron/local/irene/live-turn.ts';

type Fields = Record<string, any>;

const frame = (type: string, data: Fields): Buffer => Buffer.from(`data: ${JSON.stringify({ type, data })}\n\n`);
const END = Buffer.from('data: [DONE]\n\n');
const SSE = { headers: { 'content-type': 'text/event-stream' } };

/** A session whose turns say what the test tells them to. */
export class ScriptedSession {
  id: string;
  name: string;
  owner: string;
  updatedAt = Date.now() / 1000;
  records: Fields[] = [];
  files = new Map<string, Buffer>();
  pauses = new Map<string, Fields>();
  running = false;
  readers = new Set<ReadableStreamDefaultController>();

  constructor(id: string, name: string, owner: string) {
    this.id = id;
    this.name = name;
    this.owner = owner;
  }

  record(role: string, data: Fields): void {
    const last = this.records.at(-1);
    this.updatedAt = Date.now() / 1000;
    if (['assistant', 'reasoning'].includes(role) && last?.role === role && last.member === data.member)
      last.text += data.text;
    else this.records.push({ role, ...data, ts: this.updatedAt });
  }

  emit(type: string, data: Fields = {}): void {
    if (ROLES[type]) this.record(ROLES[type], data);
    if (type === 'paused') this.pauses.set(data.tool_call_id, data);
    if (type === 'resumed') this.pauses.delete(data.tool_call_id);
    for (const reader of this.readers) reader.enqueue(frame(type, data));
    if (!['done', 'cancelled', 'error', 'needs_connect'].includes(type)) return;
    this.running = false;
    this.pauses.clear();
    for (const reader of this.readers) reader.enqueue(END);
    this.dropStreams();
  }

  dropStreams(): void {
    for (const reader of this.readers) reader.close();
    this.readers.clear();
  }

  listen(): Response {
    if (!this.running) return new Response(frame('done', { reattach: 'no_active_run' }), SSE);
    let mine: ReadableStreamDefaultController;
    const body = new ReadableStream({
      start: (reader) => {
        mine = reader;
        this.readers.add(reader);
        reader.enqueue(frame('session', { session_id: this.id }));
        for (const pause of this.pauses.values()) reader.enqueue(frame('paused', pause));
      },
      cancel: () => void this.readers.delete(mine),
    });
    return new Response(body, SSE);
  }
}

/** An Irene agent for what the local one never does: other auth modes, team members, `needs_connect`, exact timing. */
export class ScriptedIrene {
  static KEY = 'deploy-key-for-tests';
  static PERSONAL_KEY = 'iru_personal-key-for-tests';
  static CODE = '123456';

  app = new Hono<{ Variables: { body: Fields; caller: string; session: ScriptedSession } }>();
  sessions = new Map<string, ScriptedSession>();
  beforeAnswering?: (path: string) => Promise<void>;
  requests: { path: string; body: Fields }[] = [];
  parked: Fields[] | 'not the owner' = [];
  url = '';
  #server: Server | undefined;

  constructor(authMode: 'open' | 'key' | 'users' = 'open') {
    const { app } = this;
    const { KEY, PERSONAL_KEY, CODE } = ScriptedIrene;
    app.use(async (c, next) => {
      c.set('body', c.req.header('content-type') === 'application/json' ? await c.req.json() : {});
      this.requests.push({ path: c.req.path, body: c.var.body });
      await this.beforeAnswering?.(c.req.path);
      await next();
    });
    app.get('/health', (c) => c.json({ ok: true, agent: 'desk', name: 'Support Desk', auth_mode: authMode }));
    app.post('/auth/start', (c) => c.json({ ok: true }));
    app.post('/auth/verify', (c) =>
      c.var.body.code === CODE ? c.json({ token: 'signed-in' }) : c.json({ detail: 'Wrong code' }, 400),
    );
    app.post('/me/key', (c) =>
      c.req.header('authorization') === 'Bearer signed-in' ? c.json({ key: PERSONAL_KEY }) : c.json({}, 401),
    );
    app.use(async (c, next) => {
      const wanted = { open: undefined, key: KEY, users: PERSONAL_KEY }[authMode];
      if (wanted && c.req.header('x-irene-key') !== wanted) return c.json({ detail: 'Bad key' }, 401);
      c.set('caller', c.req.header('x-irene-end-user') ?? '');
      const id =
        c.var.body.session_id ?? c.req.query('session_id') ?? /^\/sessions\/(?!new)([^/]+)/.exec(c.req.path)?.[1];
      const session = this.sessions.get(id);
      if (id && session?.owner !== c.var.caller) return c.json({ detail: 'No such session' }, 404);
      if (session) c.set('session', session);
      return next();
    });
    this.#serveTurns();
    this.#serveSessions();
  }

  #serveTurns(): void {
    const { app } = this;
    app.post('/stream', ({ var: { session, body }, json }) => {
      if (session.running) return json({ detail: 'A turn is running' }, 409);
      session.running = true;
      session.name ||= body.message.slice(0, 40);
      session.record('user', { text: body.message });
      return session.listen();
    });
    app.post('/run', ({ var: { session, body }, json }) => {
      session.record('user', { text: body.message });
      session.emit('content', { text: 'Ran unattended.' });
      session.emit('done');
      return json({ answer: 'Ran unattended.', session_id: session.id, usage: {}, awaiting_approval: [], denied: [] });
    });
    app.post('/attach', (c) => c.var.session.listen());
    app.post('/stop', ({ var: { session }, json }) => {
      const stopped = session.running;
      if (stopped) session.emit('cancelled');
      return json({ ok: true, stopped });
    });
    app.post('/resume', ({ var: { session, body }, json }) => {
      if (!session.pauses.has(body.tool_call_id)) return json({ detail: 'Nothing is waiting' }, 404);
      session.emit('resumed', body);
      return json({ ok: true, decision: body.decision });
    });
    app.post('/nudge', ({ var: { session, body }, json }) => {
      if (!session.running) return json({ detail: 'No turn is running' }, 409);
      session.record('user', { text: body.text });
      return json({ ok: true });
    });
    app.post('/me/connect/:kit/start', (c) => c.json({ url: `${this.url}/connect/${c.req.param('kit')}` }));
    app.get('/approvals', (c) =>
      Array.isArray(this.parked) ? c.json({ approvals: this.parked }) : c.json({ detail: 'Owner only' }, 403),
    );
    app.get('/tools', (c) =>
      c.json({
        tools: [
          { name: 'read_file', description: 'Read a file.', gated: false },
          { name: 'write_file', description: 'Write a file.', gated: true },
          { name: 'send_mail', description: 'Send a mail.', gated: true },
        ],
      }),
    );
  }

  #serveSessions(): void {
    const { app } = this;
    app.get('/sessions', (c) => {
      const own = [...this.sessions.values()].filter(({ owner }) => owner === c.var.caller);
      return c.json({ sessions: own.map(({ id, name, updatedAt }) => ({ id, name, updated_at: updatedAt })) });
    });
    app.post('/sessions/new', (c) => c.json({ session_id: this.addSession('', c.var.caller).id }));
    app.delete('/sessions/:id', (c) => c.json({ ok: this.sessions.delete(c.var.session.id) }));
    app.get('/sessions/:id/messages', ({ var: { session }, json }) =>
      json({ session_id: session.id, messages: session.records, pause_state: [...session.pauses.values()][0] ?? null }),
    );
    app.get('/sessions/:id/context', (c) => c.json({ used: c.var.session.records.length * 1000, limit: 100_000 }));
    app.post('/sessions/:id/compact', ({ var: { session }, json }) => {
      session.records = [{ role: 'assistant', text: 'A summary of the history.' }];
      return json({ ok: true });
    });
    app.get('/files', (c) =>
      c.json({ files: [...c.var.session.files.keys()].map((path) => ({ path, mtime: c.var.session.updatedAt })) }),
    );
    app.get('/files/raw', (c) => new Response(c.var.session.files.get(c.req.query('path') ?? '') as BodyInit));
    app.post('/files', async (c) => {
      const file = (await c.req.formData()).get('file') as File;
      c.var.session.files.set(file.name, Buffer.from(await file.arrayBuffer()));
      return c.json({ session_id: c.var.session.id, path: file.name, name: file.name, size: file.size });
    });
  }

  addSession(name = '', owner = ''): ScriptedSession {
    const session = new ScriptedSession(crypto.randomUUID(), name, owner);
    this.sessions.set(session.id, session);
    return session;
  }

  bodiesSentTo(path: string): Fields[] {
    return this.requests.filter((request) => request.path === path).map(({ body }) => body);
  }

  /** After `goOffline` it comes back at the same address. */
  async listen(): Promise<this> {
    const port = this.url ? Number(new URL(this.url).port) : 0;
    this.#server = serve({
      fetch: this.app.fetch,
      port,
      hostname: '127.0.0.1',
      overrideGlobalObjects: false,
    }) as Server;
    await once(this.#server, 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  goOffline(): void {
    this.#server?.close();
    this.#server?.closeAllConnections();
  }
}
