import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createTransport } from '#electron/connections/transport.ts';
import { getAtom } from '#shared/worklyn/atoms-client.ts';
import { startPlainServer } from '../../support/plain-server.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const refusing = (headers) => startPlainServer((_request, response) => response.writeHead(503, headers).end('{}'));
const connect = ({ url }, token) => createTransport(fetch, () => ({ url, headers: { authorization: token } }));

/** How many of these requests reach the server, each through a client of its own. */
async function reaching(server, requests, token = 'one') {
  const before = server.requests.length;
  for (const [method, path] of requests.map((request) => request.split(' '))) {
    await (await connect(server, token)(path, { method })).text();
  }
  return server.requests.length - before;
}

test.each([
  [{ 'retry-after': '60' }, 60],
  [{ 'retry-after': 'Sun, 06 Nov 1994 08:51:00 GMT', date: 'Sun, 06 Nov 1994 08:49:00 GMT' }, 120],
  [{ 'retry-after': '86400' }, 300],
])('%o delays that kind of request for %i s', async (headers, seconds) => {
  using server = await refusing(headers);
  expect(await reaching(server, ['GET /atoms/a', 'GET /atoms/b', 'GET /atoms?shared=true'])).toBe(1);
  vi.advanceTimersByTime((seconds - 1) * 1000);
  expect(await getAtom(connect(server, 'one'), 'a')).toMatchObject({
    status: 429,
    error: expect.stringContaining('1 s'),
  });
  expect(await reaching(server, ['GET /sync', 'POST /sync', 'POST /errand', 'POST /errand/end/1'])).toBe(4);
  expect(await reaching(server, ['GET /atoms'], 'another account')).toBe(1);
  vi.advanceTimersByTime(1000);
  expect(await reaching(server, ['GET /atoms'])).toBe(1);
});

test.each(['soon', '-5', '0', ''])('Retry-After: "%s" delays nothing', async (value) => {
  using server = await refusing({ 'retry-after': value });
  expect(await reaching(server, ['GET /atoms', 'GET /atoms'])).toBe(2);
});

test('heartbeats, stops and decisions never wait', async () => {
  using server = await refusing({ 'retry-after': '60' });
  const urgent = ['PUT /errand/devices/laptop', 'DELETE /errand/run', 'POST /stop', 'POST /resume'];
  expect(await reaching(server, [...urgent, ...urgent])).toBe(8);
});
