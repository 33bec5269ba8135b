import { once } from 'node:events';
import {
  Agent,
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer, json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

export interface SeenRequest {
  method: string;
  /** Without the query. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  /** `performance.now()` when it arrived. */
  at: number;
  /** What the client was answered, once it was. */
  status?: number;
}

export type Fault =
  /** Cuts the connection; the server never sees the request. */
  | { kind: 'drop' }
  /** Never answers; the server never sees the request. */
  | { kind: 'hang' }
  /** The server carries the request out, and the connection is cut in place of its answer. */
  | { kind: 'lose-answer' }
  /** Answers in the server's place. With no `body`, the contract's `busy` refusal. */
  | { kind: 'status'; status: number; body?: unknown; headers?: Record<string, string> }
  /** Answers with a page, as a gateway or a captive portal would. */
  | { kind: 'html'; status: number }
  /** Holds the request back for a time, or until a promise settles. */
  | { kind: 'delay'; ms?: number; until?: Promise<unknown> }
  /** Cuts the answer after this many bytes of its body. */
  | { kind: 'cut'; afterBytes: number }
  /** Changes a JSON answer, which is held for as long as `rewrite` takes. Other answers pass. */
  | { kind: 'rewrite'; rewrite(body: any, request: SeenRequest): unknown };

/** `'POST /sync'` or `'/errand/end/'` match by the start of the path. */
export type Match = string | ((request: SeenRequest) => boolean);
export type Rule = (request: SeenRequest) => Fault | undefined;

export interface FaultProxy {
  url: string;
  /** Every request so far, oldest first, those made while offline too. */
  requests: SeenRequest[];
  seen(match: Match): SeenRequest[];
  /** Applies `fault` to the next `times` requests that match. Gives a function that ends it early. */
  inject(match: Match, fault: Fault, times?: number): () => void;
  /** Asked about every request; the first rule to give a fault wins. Gives a function that removes it. */
  addRule(rule: Rule): () => void;
  /** Matching requests wait until the function that it gives is called. */
  hold(match: Match, times?: number): () => void;
  /** Removes every rule. */
  heal(): void;
  setLatency(ms: number): void;
  /** Going offline cuts all that is open, and every new request. */
  setOffline(isOffline: boolean): void;
  /** For a server that came back on another port. */
  setTarget(url: string): void;
  openStreams(match?: Match): number;
  dropStreams(match?: Match): void;
  /** Event streams that are open now stay open, and carry nothing more. */
  silenceStreams(match?: Match): void;
  /** Writes raw text into open event streams. */
  writeToStreams(text: string, match?: Match): void;
  close(): Promise<void>;
}

interface OpenStream {
  seen: SeenRequest;
  answer: IncomingMessage;
  response: ServerResponse;
}

const BUSY = { ok: false, code: 'busy', error: 'The server is busy.' };

function matches(match: Match, seen: SeenRequest): boolean {
  if (typeof match === 'function') return match(seen);
  return (match.startsWith('/') ? seen.path : `${seen.method} ${seen.path}`).startsWith(match);
}

function answerWith(response: ServerResponse, status: number, type: string, body: string, headers = {}): void {
  response.writeHead(status, { 'content-type': type, ...headers }).end(body);
}

function cutAfter(answer: IncomingMessage, response: ServerResponse, bytes: number): void {
  let left = bytes;
  answer.on('end', () => left > 0 && response.end());
  answer.on('data', (chunk: Buffer) => {
    if (chunk.length < left) response.write(chunk);
    else response.write(chunk.subarray(0, Math.max(left, 0)), () => response.destroy());
    left -= chunk.length;
  });
}

/** An HTTP proxy in front of `targetUrl`. `Host` passes unchanged, so the links that the server makes lead back here. */
export async function startFaultProxy(targetUrl: string): Promise<FaultProxy> {
  const requests: SeenRequest[] = [];
  const rules = new Set<Rule>();
  const streams = new Set<OpenStream>();
  const agent = new Agent({ keepAlive: true });
  let target = targetUrl;
  let latencyMs = 0;
  let isOffline = false;

  async function relay(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { method = 'GET', url = '/', headers } = incoming;
    const { pathname: path, searchParams: query } = new URL(url, target);
    const at = performance.now();
    const body = await buffer(incoming);
    const seen: SeenRequest = { method, path, query, headers, at, body: body.toString() };
    requests.push(seen);
    const fault = isOffline
      ? ({ kind: 'drop' } as const)
      : rules
          .values()
          .map((rule) => rule(seen))
          .find(Boolean);
    if (latencyMs > 0) await delay(latencyMs);
    if (fault?.kind === 'delay') await (fault.until ?? delay(fault.ms));
    if (fault?.kind === 'drop' || response.destroyed) return response.destroy();
    if (fault?.kind === 'hang') return;
    if (fault?.kind === 'status' || fault?.kind === 'html') {
      seen.status = fault.status;
      if (fault.kind === 'html')
        return answerWith(response, fault.status, 'text/html', '<!doctype html><h1>Gateway</h1>');
      return answerWith(response, fault.status, 'application/json', JSON.stringify(fault.body ?? BUSY), fault.headers);
    }

    const upstream = request(target + url, { method, headers, agent }).end(body);
    upstream.on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || upstream.destroy());
    const [answer] = (await once(upstream, 'response')) as [IncomingMessage];
    if (fault?.kind === 'lose-answer') return response.destroy();
    seen.status = answer.statusCode ?? 502;
    const type = answer.headers['content-type'] ?? '';
    if (fault?.kind === 'rewrite' && type.includes('json')) {
      return answerWith(response, seen.status, type, JSON.stringify(await fault.rewrite(await json(answer), seen)));
    }
    answer.on('error', () => response.destroy());
    response.writeHead(seen.status, answer.headers);
    if (type.includes('text/event-stream')) {
      const stream = { seen, answer, response };
      streams.add(stream);
      response.on('close', () => streams.delete(stream)).flushHeaders();
    }
    return fault?.kind === 'cut' ? cutAfter(answer, response, fault.afterBytes) : answer.pipe(response);
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, response) => {
    relay(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const streamsFor = (match: Match = '/'): OpenStream[] => [...streams].filter(({ seen }) => matches(match, seen));
  const addRule = (rule: Rule): (() => void) => {
    rules.add(rule);
    return () => void rules.delete(rule);
  };
  const inject = (match: Match, fault: Fault, times = Number.POSITIVE_INFINITY): (() => void) => {
    let left = times;
    return addRule((seen) => (matches(match, seen) && left-- > 0 ? fault : undefined));
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    seen: (match) => requests.filter((seen) => matches(match, seen)),
    addRule,
    inject,
    hold(match, times) {
      const { promise: until, resolve } = Promise.withResolvers<void>();
      inject(match, { kind: 'delay', until }, times);
      return resolve;
    },
    heal: () => rules.clear(),
    setLatency(ms) {
      latencyMs = ms;
    },
    setOffline(value) {
      isOffline = value;
      if (isOffline) server.closeAllConnections();
    },
    setTarget(url) {
      target = url;
    },
    openStreams: (match) => streamsFor(match).length,
    dropStreams(match) {
      for (const { response } of streamsFor(match)) response.destroy();
    },
    silenceStreams(match) {
      for (const { answer } of streamsFor(match)) answer.unpipe().resume();
    },
    writeToStreams(text, match) {
      for (const { response } of streamsFor(match)) response.write(text);
    },
    async close() {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      agent.destroy();
    },
  };
}
