import { expect, test } from 'vitest';
import { z } from 'zod';
import { createBackoff } from '#shared/http/backoff.ts';
import { callJson, isTemporary } from '#shared/http/call.ts';
import { readEventStream } from '#shared/http/event-stream.ts';
import { MAX_EVENT_BYTES, MAX_RESPONSE_BYTES } from '#shared/http/limits.ts';
import { answerJson, startPlainServer } from '../../support/plain-server.ts';

const via = (server) => (path, init) => fetch(server.url + path, init);
const asStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

test.each([200, 401, 404, 502])('an HTML page with status %i counts as offline', async (status) => {
  using server = await startPlainServer((_, response) => response.writeHead(status).end('<h1>Gateway</h1>'));
  const answers = [
    await callJson(via(server), '/', z.unknown()),
    await readEventStream(via(server), '/', { idleMs: 60_000, onEvent() {} }),
  ];
  for (const answer of answers) {
    expect([answer.code, answer.status, isTemporary(answer)]).toEqual(['offline', undefined, true]);
  }
});

test('a refusal keeps its code, words and status', async () => {
  const refusal = { ok: false, code: 'forbidden', error: 'Not yours.' };
  using server = await startPlainServer((_, response) => answerJson(response, refusal, 403));
  expect(await callJson(via(server), '/', z.unknown())).toEqual({ ...refusal, status: 403 });
  expect(await readEventStream(via(server), '/', { idleMs: 60_000, onEvent() {} })).toEqual({
    ...refusal,
    status: 403,
  });
});

test('an answer or an event past its limit is refused for good, before it ends', async () => {
  using server = await startPlainServer((request, response) => {
    if (request.url === '/stream') asStream(response).write(`data: ${'x'.repeat(MAX_EVENT_BYTES)}`);
    else response.write(Buffer.alloc(MAX_RESPONSE_BYTES + 1, ' '));
  });
  const answers = [
    await callJson(via(server), '/', z.unknown()),
    await readEventStream(via(server), '/stream', { idleMs: 60_000, onEvent() {} }),
  ];
  for (const answer of answers) expect([answer.code, isTemporary(answer)]).toEqual(['oversized', false]);
});

test.each(['\n', '\r\n', '\r'])('a stream can go on past oversized events, with lines that end in %j', async (end) => {
  const event = (...lines) => [...lines.map((line) => `data: ${line}`), '', ''].join(end);
  const half = 'x'.repeat(MAX_EVENT_BYTES / 2);
  // The limit falls inside a line, just after one, and in an event of several lines.
  const upToLineEnd = 'x'.repeat(MAX_EVENT_BYTES - `data: ${end}`.length);
  const sent = [[half + half + half], ['a'], [upToLineEnd, 'rest'], [half, half, 'rest'], [half], [half], ['bc']];
  using server = await startPlainServer((_, response) =>
    asStream(response).end(sent.map((lines) => event(...lines)).join('')),
  );
  const heard = [];
  const ended = await readEventStream(via(server), '/', {
    idleMs: 60_000,
    onEvent: ({ data }) => heard.push(data.length),
    onOversized: ({ code }) => heard.push(code),
  });
  expect([ended.ok, heard]).toEqual([true, ['oversized', 1, 'oversized', 'oversized', half.length, half.length, 2]]);
});

test('a stream that ends is not reopened behind the caller’s back', async () => {
  using server = await startPlainServer((_, response) =>
    asStream(response).end('retry: 0\nid: 7\nevent: change\ndata: é\n\n'),
  );
  const events = [];
  const ended = await readEventStream(via(server), '/', {
    names: ['change'],
    idleMs: 60_000,
    onEvent: (event) => events.push(event),
  });
  await fetch(`${server.url}/later`);
  expect([ended.ok, events]).toEqual([true, [{ name: 'change', data: 'é', id: '7' }]]);
  expect(server.requests.map(({ url }) => url)).toEqual(['/', '/later']);
});

test('a silent stream is given up', async () => {
  using server = await startPlainServer((_, response) => asStream(response).write(':\n'));
  expect((await readEventStream(via(server), '/', { idleMs: 200, onEvent() {} })).error).toContain('silent');
});

test('a wait ends at once on a reset or an abort', async () => {
  const backoff = createBackoff({ firstMs: 3_600_000, longestMs: 3_600_000 });
  const stop = new AbortController();
  const aborted = backoff.wait(stop.signal);
  const reset = backoff.wait(new AbortController().signal);
  stop.abort();
  await expect(aborted).resolves.toBeUndefined();
  backoff.reset();
  await expect(reset).resolves.toBeUndefined();
});
