import { expect, test } from 'vitest';
import { z } from 'zod';
import { createBackoff } from '#shared/http/backoff.ts';
import { callJson, isTemporary } from '#shared/http/call.ts';
import { readEventStream } from '#shared/http/event-stream.ts';
import { MAX_EVENT_CHARACTERS, MAX_RESPONSE_BYTES } from '#shared/http/limits.ts';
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
    if (request.url === '/stream') asStream(response).write(`data: ${'x'.repeat(MAX_EVENT_CHARACTERS)}`);
    else response.write(Buffer.alloc(MAX_RESPONSE_BYTES + 1, ' '));
  });
  const answers = [
    await callJson(via(server), '/', z.unknown()),
    await readEventStream(via(server), '/stream', { idleMs: 60_000, onEvent() {} }),
  ];
  for (const answer of answers) expect([answer.code, isTemporary(answer)]).toEqual(['oversized', false]);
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
