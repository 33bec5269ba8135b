import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createIreneClient } from '#shared/irene/client.ts';
import { MAX_UPLOAD_BYTES } from '#shared/irene/wire.ts';
import { ireneTransport } from '../../support/irene-server.ts';
import { follow, setUp, unwrap } from './set-up.ts';

describe('who may ask', () => {
  test('/health needs no key, and the rest refuses a missing or wrong one and a foreign Host or Origin', async () => {
    const { url, key, transport } = await setUp();
    expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ ok: true, auth_mode: 'key' });
    expect((await fetch(`${url}/sessions`)).status).toBe(401);
    expect((await ireneTransport(url, 'wrong')('/sessions')).status).toBe(401);
    expect((await transport('/sessions', { headers: { origin: 'http://page.test' } })).status).toBe(403);
    const headers = { host: 'page.test', 'x-irene-key': key };
    expect(
      await new Promise((resolve) =>
        get(`${url}/sessions`, { headers }, (answer) => resolve(answer.resume().statusCode)),
      ),
    ).toBe(403);
  });

  test("an end user sees only their own sessions, and has none of the owner's rights", async () => {
    const { url, key, id, client } = await setUp();
    const guest = createIreneClient(ireneTransport(url, key, 'guest'));
    const attempts = [
      guest.transcript(id),
      guest.files(id),
      guest.stop(id),
      guest.deleteSession(id),
      guest.upload(id, new File([''], 'a')),
    ];
    for (const attempt of attempts) expect(await attempt).toMatchObject({ status: 404 });
    const pause = await follow(guest, { message: 'do:write a.txt' }).next('paused');
    expect(await guest.resume({ ...pause, decision: 'allow_everywhere' })).toMatchObject({ status: 403 });
    expect(await guest.approvals()).toMatchObject({ status: 403 });
    expect(await client.resume({ ...pause, decision: 'allow' })).toMatchObject({ status: 404 });
    expect((await unwrap(guest.sessions())).map((session) => session.id)).toEqual([pause.session_id]);
  });
});

test.each([
  ['/run', 'not json', 400],
  ['/run', '{"message":" "}', 422],
  ['/stream', '{"message":"Hello","session_id":"../unknown"}', 404],
  ['/resume', '{"session_id":"a","tool_call_id":"b","decision":"maybe"}', 422],
  ['/auth/start', '{}', 400],
  ['/me/connect/mail/start', '{}', 400],
])('POST %s with %s is refused with a reason', async (path, body, status) => {
  const response = await (await setUp()).transport(path, { method: 'POST', body });
  expect([response.status, await response.json()]).toEqual([status, { detail: expect.any(String) }]);
});

test('every operation in /openapi.json is served', async () => {
  const { transport } = await setUp({ agentPath: '' });
  const { paths } = (await (await transport('/openapi.json')).json()) as any;
  const operations = Object.keys(paths).flatMap((path) => Object.keys(paths[path]).map((method) => ({ path, method })));
  expect(operations).toHaveLength(21);
  for (const { path, method } of operations) {
    const response = await transport(path, { method });
    expect([response.status < 500, await response.text()]).toEqual([
      true,
      expect.not.stringContaining('no such route'),
    ]);
  }
  expect(paths['/run'].post.requestBody.content['application/json'].schema.required).toEqual(['message']);
});

describe('files', () => {
  test('an upload lands in the workspace under a name of its own, and comes back whole', async () => {
    const { client, id } = await setUp();
    const names = ['résumé.pdf', 'résumé.pdf', '../../résumé.pdf', 'C:\\temp\\.notes', '..', `${'会'.repeat(200)}.txt`];
    const saved = [];
    for (const name of names) saved.push((await unwrap(client.upload(id, new File([name], name)))).path);
    expect(saved).toEqual(['résumé.pdf', 'résumé-1.pdf', 'résumé-2.pdf', '.notes', 'upload', `${'会'.repeat(50)}.txt`]);
    expect((await unwrap(client.files(id))).map(({ path }) => path).sort()).toEqual(saved.toSorted());
    expect(await (await unwrap(client.download(id, 'résumé-2.pdf'))).text()).toBe('../../résumé.pdf');
  });

  test.each([
    [MAX_UPLOAD_BYTES, 200],
    [MAX_UPLOAD_BYTES + 1, 413],
  ])('%i bytes are answered %i', async (size, status) => {
    const { transport, id } = await setUp();
    const body = new FormData();
    body.set('file', new File([new Uint8Array(size)], 'large.bin'));
    expect((await transport(`/files?session_id=${id}`, { method: 'POST', body })).status).toBe(status);
  });

  test('nothing outside the workspace is listed or served', async () => {
    const { client, id, folder } = await setUp();
    mkdirSync(join(folder, 'charts'), { recursive: true });
    writeFileSync(join(folder, 'charts/one.png'), '');
    symlinkSync(join(folder, '../..'), join(folder, 'door'));
    expect(await unwrap(client.files(id))).toMatchObject([{ path: 'charts/one.png' }]);
    for (const path of [
      'door/irene.sqlite',
      '../../irene.sqlite',
      join(folder, '../../irene.sqlite'),
      'charts',
      '\0',
    ]) {
      expect(await client.download(id, path)).toMatchObject({ status: 404 });
    }
  });

  test('deleting a session ends its turn and removes its files', async () => {
    const { client, id, folder, send, fake } = await setUp();
    await send('do:write a.txt\ndo:say Wrote\ndo:hang', { approve_all: true }).next('content');
    expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('hello\n');
    await unwrap(client.deleteSession(id));
    expect([existsSync(folder), fake.survivors(), await unwrap(client.sessions())]).toEqual([false, [], []]);
  });
});
