import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { type Caller, note, openWorkspace, task } from './workspace.ts';

async function send(caller: Caller, request: object, key?: string): Promise<string> {
  const { status, body } = await caller.ask(
    'POST /message',
    { message: 'Hello', ...request },
    key ? { 'idempotency-key': key } : {},
  );
  expect(status, body.error).toBe(200);
  return body.id;
}

const operator = (id: string, name: string, label?: string) => ({
  id,
  type: 'operator',
  set: { name, 'metadata.label': label },
});

test('a message goes to the main room, a new task, or the task that it names', async () => {
  const { me, server } = await openWorkspace();
  const room = await send(me, {});
  expect([server.atom(room)?.type, await send(me, {}), await send(me, { to: 'operator://assistant' })]).toEqual([
    'room',
    room,
    room,
  ]);
  const { body } = await me.ask('POST /message', { subject: 'Buy paper', message: 'A4' });
  expect(server.atom(body.id)).toMatchObject({ type: 'task', name: 'Buy paper' });
  expect(await send(me, { subject: `task://${body.id}`, message: 'Recycled' })).toBe(body.id);
  expect((await me.page({ parent: body.id })).atoms).toMatchObject([{ content: 'Recycled' }, { content: 'A4' }]);

  const redirect = await fetch(`${server.url}/c/${body.id}`, { redirect: 'manual' });
  expect([redirect.status, redirect.headers.get('location'), (await fetch(body.link)).status]).toEqual([
    302,
    body.link,
    200,
  ]);
});

test('people get their room or exactly their group, however the address is typed', async () => {
  const { me, server } = await openWorkspace();
  await me.push(
    { id: 'designer', type: 'person' },
    { id: 'c', type: 'contact', set: { parent: 'designer', name: 'designer@example.com' } },
    operator('scout', 'Scout'),
  );
  const room = await send(me, { to: ' Designer@Example.com ' });
  expect(server.atom(room)).toMatchObject({ type: 'room', refs: { with: 'designer' } });
  expect(await send(me, { to: ['designer@example.com', 'operator://scout'] })).toBe(room);

  const trio = await send(me, { to: ['designer@example.com', '+12025550142', 'editor@example.com'] });
  const pair = await send(me, { to: ['designer@example.com', '+1 (202) 555-0142', '+1 202 555 0142'] });
  expect(pair).not.toBe(trio);
  expect(await send(me, { to: ['+12025550142', 'operator://scout', 'designer@example.com'] })).toBe(pair);
  expect((await me.page({ memberOf: pair })).atoms).toMatchObject([{ type: 'person' }, { type: 'person' }]);
});

test('an operator is named by name, label or id', async () => {
  const { me } = await openWorkspace();
  await me.push(operator('one', 'Scout', 'Research'), operator('two', 'Twin'), operator('three', 'twin'));
  const room = await send(me, { to: 'operator://SCOUT' });
  for (const name of ['research', 'one']) expect(await send(me, { to: `operator://${name}` })).toBe(room);
  expect(await send(me, { to: 'operator://two' })).not.toBe(room);
});

test('a refused message writes nothing', async () => {
  const { me, other, server } = await openWorkspace();
  await other.push(task('viewed'), task('hidden'));
  server.share('viewed', 'me');
  await me.push(task('binned', { deleted: true }), note('plain'), operator('two', 'Twin'), operator('three', 'twin'));
  const head = server.head();
  const file = { name: 'a.txt', data: 'eA==' };
  const cases: [object, string][] = [
    [{ message: '' }, '400 invalid'],
    [{ to: [] }, '400 invalid'],
    [{ to: 'no address' }, '400 invalid'],
    [{ to: 'operator://twin' }, '400 invalid'],
    [{ to: ['operator://two', 'operator://three'] }, '400 invalid'],
    [{ attachment: [{ name: 'a' }] }, '400 invalid'],
    [{ attachment: [{ ...file, url: `${server.url}/bucket/me/a` }] }, '400 invalid'],
    [{ attachment: [{ name: 'a', data: 'not base64' }] }, '400 invalid'],
    [{ attachment: [file, { name: 'a', url: `${server.url}/bucket/other/a` }] }, '403 forbidden'],
    [{ attachment: [{ name: 'a', url: `${server.url}/bucket/me/a` }] }, '404 notFound'],
    [{ subject: 'task://viewed' }, '403 forbidden'],
    [{ subject: 'task://hidden' }, '404 notFound'],
    [{ subject: 'task://plain' }, '404 notFound'],
    [{ to: ['new@example.com', 'operator://nobody'] }, '404 notFound'],
    [{ message: 'x'.repeat(16_001) }, '413 tooLarge'],
    [{ subject: 'x'.repeat(201) }, '413 tooLarge'],
    [{ to: range(51).map((index) => `${index}@example.com`) }, '413 tooLarge'],
    [{ attachment: range(11).map(() => file) }, '413 tooLarge'],
    [{ attachment: [{ name: 'a', data: Buffer.alloc(5 * 2 ** 20 + 1).toString('base64') }] }, '413 tooLarge'],
  ];
  for (const [index, [change, refusal]] of cases.entries()) {
    expect(await me.refusal('POST /message', { message: 'Hello', ...change }), `case ${index}`).toBe(refusal);
  }
  // The contract describes this refusal, but leaves 410 out of the operation's statuses.
  const body = JSON.stringify({ message: 'Hello', subject: 'task://binned' });
  expect((await server.account.transport('/message', { method: 'POST', body })).status).toBe(410);
  expect(server.head()).toBe(head);
});

test('the same Idempotency-Key writes nothing twice, for its own account', async () => {
  const { me, other, server } = await openWorkspace();
  const request = { subject: 'Once', attachment: [{ name: 'a.txt', data: 'eA==' }] };
  const id = await send(me, request, 'key');
  const head = server.head();
  expect([await send(me, request, 'key'), server.head()]).toEqual([id, head]);
  expect(new Set([id, await send(other, request, 'key'), await send(me, request), await send(me, request)]).size).toBe(
    4,
  );
});

test('attachments become files of the thread, which the inbox leads to', async () => {
  const { me, server } = await openWorkspace();
  const { url } = (await me.ask('POST /files/upload')).body;
  await fetch(url, { method: 'PUT', body: 'Uploaded' });
  const largest = Buffer.alloc(5 * 2 ** 20, 'x');
  await send(me, {
    attachment: [
      { name: 'photo.PNG', data: largest.toString('base64') },
      { name: 'memo', type: 'audio/ogg', url: url.split('?')[0] },
    ],
  });
  const [memo, photo] = (await me.ask('GET /inbox')).body.messages;
  expect([memo.file, photo.file]).toMatchObject([
    { name: 'memo', kind: 'voice' },
    { type: 'image/png', kind: 'image' },
  ]);
  const bytesAt = async (address: string): Promise<string> =>
    (await fetch((await me.ask(`GET ${address.replace(server.url, '')}`)).body.url)).text();
  expect([await bytesAt(memo.file.url), (await bytesAt(photo.file.url)).length]).toEqual(['Uploaded', largest.length]);
});

test("the inbox pages through the assistant's room and tasks, and shows nothing unreadable", async () => {
  const { me, other } = await openWorkspace();
  expect((await me.ask('GET /inbox')).body).toEqual({ messages: [], more: false });
  const room = await send(me, { message: 'Mine' });
  const thread = await send(me, { subject: 'Invoice', message: 'In a task' });
  await send(me, { to: 'designer@example.com', message: 'Elsewhere' });
  await other.push({ id: 'private', type: 'file', set: { name: 'Private' } });
  const created = '2030-01-01T00:00:00.000Z';
  const assistant = (await me.ask('GET /assistant')).body.id;
  await me.push(
    {
      id: 'answer',
      type: 'message',
      set: { parent: room, created, content: 'Noted', 'refs.author': assistant, 'refs.file': 'private' },
    },
    {
      id: 'mail',
      type: 'message',
      set: { parent: thread, created, 'metadata.email': 'billing@example.com', 'metadata.subject': 'Invoice' },
    },
    { id: 'latest', type: 'message', set: { parent: room, created: '2031-01-01T00:00:00.000Z' } },
  );
  const pages: any[] = [];
  while (pages.at(-1)?.more !== false) {
    pages.push((await me.ask(`GET /inbox?limit=2${pages.length > 0 ? `&before=${pages.at(-1).before}` : ''}`)).body);
  }
  const messages = pages.flatMap((page) => page.messages);
  expect(messages.slice(3)).toMatchObject([
    { text: 'In a task', task: { id: thread, name: 'Invoice' } },
    { text: 'Mine', from: 'you', task: null },
  ]);
  expect(messages.find(({ id }) => id === 'answer')).toMatchObject({
    from: 'assistant',
    name: 'Assistant',
    file: null,
  });
  expect(messages.find(({ id }) => id === 'mail')).toMatchObject({
    from: 'other',
    email: 'billing@example.com',
    subject: 'Invoice',
  });
  for (const query of ['limit=201', 'before=x']) expect(await me.refusal(`GET /inbox?${query}`)).toBe('400 invalid');
});

test('there is no mailbox and no chat here', async () => {
  const { me } = await openWorkspace();
  expect(await me.refusal('POST /assistant')).toBe('503 busy');
  expect(await me.refusal('POST /assistant', { name: 'x'.repeat(25) })).toBe('400 invalid');
  expect(await me.refusal('GET /assistant')).toBe('404 notFound');
  await send(me, {});
  expect((await me.ask('GET /assistant')).body).toMatchObject({ name: 'Assistant', email: null, created: false });
  expect((await me.ask('POST /chat', { provider: 'groq', messages: [] })).status).toBe(402);
  expect((await me.ask('POST /chat', { messages: [] })).status).toBe(400);
});
