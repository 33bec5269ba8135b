import { expect, test, vi } from 'vitest';
import { createTransport } from '#electron/connections/transport.ts';
import { startPlainServer } from '../../support/plain-server.ts';

const headers = { authorization: 'Bearer secret' };
const redirecting = (status, location) => (request, response) =>
  request.url === '/old' ? response.writeHead(status, { location }).end() : response.end(request.headers.authorization);

test('a redirect within the origin is followed, with the credentials', async () => {
  using server = await startPlainServer(redirecting(307, '/new'));
  const response = await createTransport(fetch, () => ({ url: server.url, headers }))('/old', {
    method: 'POST',
    body: 'x',
  });
  expect(await response.text()).toBe('Bearer secret');
});

test('a redirect that would turn a write into a read is handed back', async () => {
  using server = await startPlainServer(redirecting(302, '/new'));
  const response = await createTransport(fetch, () => ({ url: server.url, headers }))('/old', { method: 'POST' });
  expect([response.status, server.requests.length]).toEqual([302, 1]);
});

test('a redirect loop ends', async () => {
  using server = await startPlainServer(redirecting(308, '/old'));
  expect((await createTransport(fetch, () => ({ url: server.url, headers }))('/old')).status).toBe(308);
  expect(server.requests).toHaveLength(6);
});

test('plain HTTP off loopback is sent only when allowed, and a path cannot change the host', async () => {
  const send = vi.fn(async () => new Response());
  const endpoint = { url: 'http://server.example', headers };
  await expect(createTransport(send, () => endpoint)('/auth/me')).rejects.toThrow('plain HTTP');
  const allowed = createTransport(send, () => ({ ...endpoint, allowPlainHttp: true }));
  await expect(allowed('.other.example/')).rejects.toThrow('slash');
  expect(send).not.toHaveBeenCalled();
  await allowed('//other.example/');
  expect(new URL(send.mock.calls[0][0]).host).toBe('server.example');
});
