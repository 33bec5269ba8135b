import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Caller, DAY, note, openWorkspace, task } from './workspace.ts';

const MINUTE = 60_000;

async function invite(caller: Caller, atom: string): Promise<string> {
  return `/s/${(await caller.ask('POST /s', { atom })).body.token}`;
}

test('an invite makes one account a viewer, once', async () => {
  const { me, other, third } = await openWorkspace();
  await me.push(task('plan', { name: '<b>Plan</b>' }), note('child', { parent: 'plan' }));
  const link = await invite(me, 'plan');
  expect((await other.ask(`GET ${link}`)).body).toMatch(/&lt;b&gt;Plan.*<form method="post">/s);
  expect(await other.ids({ shared: true })).toEqual([]);

  for (const _attempt of ['first', 'repeated']) {
    const { status, headers } = await other.ask(`POST ${link}`);
    expect([status, headers.get('location')]).toEqual([302, expect.stringMatching(/\/plan$/)]);
  }
  expect((await other.ask(`GET ${link}`)).body).toContain('/plan"');
  expect((await other.page({ shared: true })).atoms).toMatchObject([{ id: 'plan', role: 'viewer' }]);
  expect(await other.ids({ parent: 'plan' })).toEqual(['child']);
  expect([(await third.ask(`GET ${link}`)).status, await third.refusal(`POST ${link}`)]).toEqual([404, '404 notFound']);
  expect(await other.refusal('POST /s', { atom: 'plan' })).toBe('403 forbidden');
  expect(await third.refusal('POST /s', { atom: 'plan' })).toBe('404 notFound');
  expect(await me.refusal('POST /s', {})).toBe('400 invalid');
});

test('an invite lasts 30 days, never lowers a role, and does not undo a revocation', async () => {
  const { me, other, third, server, clock } = await openWorkspace();
  await me.push(task('plan'));
  server.share('plan', 'other', 'editor');
  const [first, second] = [await invite(me, 'plan'), await invite(me, 'plan')];
  clock.now += 30 * DAY;
  expect((await other.ask(`POST ${first}`)).status).toBe(302);
  expect((await other.ask('GET /atoms/plan')).body.role).toBe('editor');
  server.revoke('plan', 'other');
  await other.ask(`POST ${first}`);
  expect(await other.refusal('GET /atoms/plan')).toBe('404 notFound');
  clock.now += 1;
  expect(await third.refusal(`POST ${second}`)).toBe('404 notFound');
});

test("the workspace's own account adds others, and whoever can share sets their access", async () => {
  const { server, me, other } = await openWorkspace();
  const send = (token: string, method: string, path: string, body?: object): Promise<Response> =>
    fetch(server.url + path, { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  const add = (token: string): Promise<Response> => send(token, 'POST', '/local/accounts', { userId: 'reviewer' });
  expect((await add(other.token)).status).toBe(403);
  const { token } = (await (await add(me.token)).json()) as { token: string };
  expect((await add(me.token)).status).toBe(409);

  await me.push(task('plan'));
  const give = (giver: string, role: string): Promise<Response> =>
    send(giver, 'PUT', '/local/access', { atom: 'plan', userId: 'reviewer', role });
  await give(me.token, 'viewer');
  expect((await give(token, 'editor')).status).toBe(403);
  expect(await (await send(token, 'GET', '/atoms/plan')).json()).toMatchObject({ role: 'viewer' });
  await give(me.token, 'none');
  expect((await send(token, 'GET', '/atoms/plan')).status).toBe(404);
});

test("a file's bytes go up before its atom, and come down to whoever can read it", async () => {
  const { me, other, third, server } = await openWorkspace();
  await me.push(task('plan'));
  server.share('plan', 'other', 'editor');
  server.share('plan', 'third');
  const id = '../a b%';
  const path = `/files/${encodeURIComponent(id)}`;
  expect((await other.ask(`POST ${path}`)).body.key).toBe('other/..%2Fa%20b%25');
  expect(await third.refusal(`POST ${path}?parent=plan`)).toBe('403 forbidden');
  expect(await other.refusal(`POST ${path}?parent=missing`)).toBe('404 notFound');
  const { body: link } = await other.ask(`POST ${path}?parent=plan`);
  expect(link.key).toBe('me/..%2Fa%20b%25');
  const bytes = Buffer.alloc(3_000_000, 'bytes');
  expect((await fetch(link.url, { method: 'PUT', body: bytes })).status).toBe(200);

  await other.push({ id, type: 'file', set: { parent: 'plan' } });
  expect(await third.refusal(`GET ${path}`)).toBe('404 notFound');
  await other.push({ id, type: 'file', set: { 'metadata.stored': true } });
  const download = await fetch((await third.ask(`GET ${path}`)).body.url);
  expect(bytes.equals(Buffer.from(await download.arrayBuffer()))).toBe(true);
  expect(await third.refusal(`POST ${path}`)).toBe('403 forbidden');
  server.revoke('plan', 'third');
  expect(await third.refusal(`GET ${path}`)).toBe('404 notFound');
  expect(await me.refusal(`POST /files/${'x'.repeat(201)}`)).toBe('400 invalid');
});

test('a signed link serves one method on one object, for 15 or 5 minutes', async () => {
  const { me, clock } = await openWorkspace();
  await me.push({ id: 'a', type: 'file', set: { 'metadata.stored': true } });
  const [up, down] = [(await me.ask('POST /files/a')).body.url, (await me.ask('GET /files/a')).body.url];
  const put = async (url: string): Promise<number> => (await fetch(url, { method: 'PUT', body: 'x' })).status;
  const get = async (url: string): Promise<number> => (await fetch(url)).status;
  const altered = [down, up.replace('/a?', '/b?'), up.replace('expires=', 'expires=9'), up.split('?')[0]];
  expect(await Promise.all([...altered.map(put), get(up), get(down)])).toEqual([403, 403, 403, 403, 403, 404]);
  clock.now += 5 * MINUTE;
  expect([await put(up), await get(down)]).toEqual([200, 200]);
  clock.now += 10 * MINUTE;
  expect([await put(up), await get(down)]).toEqual([200, 403]);
  clock.now += 1;
  expect(await put(up)).toBe(403);
});

test('an upload that is too large or cut short leaves the earlier bytes, and nothing else', async () => {
  const { me, server } = await openWorkspace({ limits: { fileBytes: 1000 } });
  const arriving = (): string[] => readdirSync(join(server.backend.bucket.folder, 'arriving'));
  await me.push({ id: 'a', type: 'file', set: { 'metadata.stored': true } });
  const { url } = (await me.ask('POST /files/a')).body;
  const put = (body: RequestInit['body'], signal?: AbortSignal): Promise<Response> =>
    fetch(url, { method: 'PUT', body, signal, duplex: 'half' });
  await put('Earlier');
  expect((await put('x'.repeat(1001))).status).toBe(413);
  expect((await put(new Blob(['x'.repeat(1001)]).stream())).status).toBe(413);

  const cut = new AbortController();
  const unfinished = put(new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from('Half')) }), cut.signal);
  await expect.poll(arriving).toHaveLength(1);
  cut.abort();
  await expect(unfinished).rejects.toThrow();
  await expect.poll(arriving).toEqual([]);
  expect(await (await fetch((await me.ask('GET /files/a')).body.url)).text()).toBe('Earlier');
});
