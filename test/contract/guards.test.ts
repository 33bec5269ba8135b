import { once } from 'node:events';
import { get, request } from 'node:http';
import { expect, test } from 'vitest';
import { checkAnswer, contract, NO_CONTRACT, operationNames } from './openapi.ts';
import { openWorkspace } from './workspace.ts';

test('health needs no token; everything else needs a right one, as a header or a cookie', async () => {
  const { server, me } = await openWorkspace();
  const status = async (headers: Record<string, string>): Promise<number> =>
    (await fetch(`${server.url}/auth/me`, { headers })).status;
  expect(await (await fetch(`${server.url}/healthz`)).text()).toBe('ok');
  expect([
    await status({}),
    await status({ authorization: 'Bearer wrong' }),
    await status({ 'x-owner-id': 'me' }),
  ]).toEqual([401, 401, 401]);
  expect([await status({ authorization: `bearer  ${me.token}` }), await status({ cookie: `id=${me.token}` })]).toEqual([
    200, 200,
  ]);
});

test('each of the 30 operations refuses a missing token, unless the contract makes it public', async ({ skip }) => {
  skip(!contract, NO_CONTRACT);
  const { server } = await openWorkspace();
  const open: string[] = [];
  for (const name of operationNames()) {
    const [method = '', path = ''] = name.replace(/{\w+}/, 'x').split(' ');
    const response = await fetch(server.url + path, { method, redirect: 'manual' });
    await checkAnswer(method, path, response);
    if (response.status !== 401) open.push(name);
  }
  expect([operationNames().length, open]).toEqual([30, ['GET /healthz', 'GET /c/{id}']]);
});

test('a foreign Host or Origin is refused, even with the token', async () => {
  const { server, me } = await openWorkspace();
  const status = async (headers: Record<string, string>): Promise<number> => {
    const asked = get(`${server.url}/auth/me`, { headers: { authorization: `Bearer ${me.token}`, ...headers } });
    const [response] = await once(asked, 'response');
    return response.resume().statusCode;
  };
  for (const host of ['example.com', `localhost.example.com:${server.port}`]) expect(await status({ host })).toBe(403);
  for (const origin of ['https://example.com', 'null', 'http://127.0.0.1:1'])
    expect(await status({ origin })).toBe(403);
  expect([await status({ host: `LOCALHOST:${server.port}` }), await status({ origin: server.url })]).toEqual([
    200, 200,
  ]);
});

test('a body that is too large or not JSON is refused with its cause, and a BOM is harmless', async () => {
  const { server } = await openWorkspace({ limits: { bodyBytes: 1000 } });
  const post = async (path: string, body: RequestInit['body']): Promise<any> =>
    (await server.account.transport(path, { method: 'POST', body, duplex: 'half' })).json();
  const large = 'x'.repeat(1001);
  for (const body of [large, new Blob([large]).stream()])
    expect(await post('/sync', body)).toMatchObject({ code: 'tooLarge' });
  expect(await post('/errand', large)).toMatchObject({ code: 'invalid', error: expect.stringContaining('at most') });
  expect(await post('/sync', '{"patches":')).toMatchObject({
    code: 'invalid',
    error: expect.stringContaining('not JSON'),
  });
  expect(await post('/sync/', '\uFEFF{"patches":[]}\r\n')).toEqual([]);
});

test('a port that is taken gives way to a free one', async () => {
  const first = await openWorkspace();
  const second = await openWorkspace({ preferredPort: first.server.port });
  expect(second.server.port).not.toBe(first.server.port);
  expect((await second.me.ask('GET /auth/me')).body).toEqual({ userId: 'me' });
});

test('a POST needs no Content-Length, as with a bare curl or a chunked body', async () => {
  const { server, me } = await openWorkspace();
  const bare = request(`${server.url}/files/a`, { method: 'POST', headers: { authorization: `Bearer ${me.token}` } });
  for (const header of ['content-length', 'transfer-encoding']) bare.removeHeader(header);
  const [response] = await once(bare.end(), 'response');
  const body = new Blob(['{"patches":[]}']).stream();
  const chunked = await me.transport('/sync', { method: 'POST', body, duplex: 'half' });
  expect([response.resume().statusCode, chunked.status]).toEqual([200, 200]);
});
