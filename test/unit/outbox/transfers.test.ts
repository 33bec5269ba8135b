import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { putFile } from '#electron/workspace/files/upload.ts';
import { startPlainServer } from '../../support/plain-server.ts';
import {
  type Computer,
  create,
  draft,
  losingAnswer,
  ownAtoms,
  refusing,
  sentPatches,
  setUp,
  until,
} from './computer.ts';
import { attach, fetched } from './files.ts';

const stagedFiles = ({ folder }: Computer): string[] => readdirSync(join(folder, 'files', 'staged'));

test('bytes go up after their parent and before their atom, and are kept until it is applied', async () => {
  const { computer } = await setUp();
  const bytes = randomBytes(300_000);
  computer.queue(create('task'));
  const keys = await attach(computer, 'file', bytes, 'task');
  await computer.stage(randomBytes(10));
  await computer.restart();
  computer.intercept = refusing(({ id }) => (id === 'file' ? 'forbidden' : undefined));
  await computer.drain();
  expect(computer.requests.map(({ path }) => path)).toEqual(['/sync', '/files/file?parent=task', '/sync']);
  expect(sentPatches(computer)[1]?.set).toMatchObject({ 'metadata.stored': true });
  expect(stagedFiles(computer)).toHaveLength(1);
  expect(computer.progress.at(-1)).toEqual({ direction: 'up', done: bytes.length, total: bytes.length });

  computer.intercept = undefined;
  computer.outbox.retry(keys);
  await computer.drain();
  expect(stagedFiles(computer)).toEqual([]);
  expect(computer.files.cache.find('file')).toMatchObject({ size: bytes.length });
  computer.files.cache.trim(0);
  expect((await fetched(computer, 'file')).equals(bytes)).toBe(true);
});

test('a signed link gets a length and no credentials, and one that has expired is replaced', async () => {
  const { computer, transport } = await setUp();
  const heard: IncomingHttpHeaders[] = [];
  using bucket = await startPlainServer((request, response) => {
    heard.push(request.headers);
    request.resume().on('end', () => response.writeHead(heard.length === 1 ? 403 : 200).end('bytes'));
  });
  computer.intercept = async (path, init, forward) =>
    path.startsWith('/files/') ? Response.json({ key: 'key', url: `${bucket.url}/key?signed` }) : forward(path, init);
  await attach(computer, 'file', randomBytes(1000));
  await computer.drain();
  await fetched(computer, 'file');
  expect(heard.map((headers) => headers['content-length'])).toEqual(['1000', '1000', undefined]);
  expect(heard.flatMap(Object.keys).filter((name) => /authorization|cookie|app-id/.test(name))).toEqual([]);
  expect((await ownAtoms(transport)).file?.metadata?.stored).toBe(true);
});

test('a bucket that keeps refusing ends in a refusal, not in endless uploads', async () => {
  const { computer } = await setUp();
  using bucket = await startPlainServer((request, response) =>
    request.resume().on('end', () => response.writeHead(403).end()),
  );
  computer.intercept = async () => Response.json({ key: 'key', url: `${bucket.url}/key` });
  await attach(computer, 'file', randomBytes(1000));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ reason: expect.stringContaining('403'), files: [{ name: 'file.bin' }] }]);
  expect(bucket.requests).toHaveLength(2);
});

test('a stalled upload holds up no edit, and discarding it hangs up', async () => {
  const { computer, transport } = await setUp();
  const sockets = { opened: 0, closed: 0 };
  using bucket = await startPlainServer((request) => {
    sockets.opened++;
    request.resume().socket.on('close', () => sockets.closed++);
  });
  computer.intercept = async (path, init, forward) =>
    path.startsWith('/files/') ? Response.json({ key: 'key', url: `${bucket.url}/key` }) : forward(path, init);
  computer.isOnline = true;
  const keys = await attach(computer, 'file', randomBytes(1000));
  computer.queue(create('task'));
  await until(async () => expect([sockets.opened, Object.keys(await ownAtoms(transport))]).toEqual([1, ['task']]));
  computer.outbox.discard(keys);
  await until(() => expect(sockets.closed).toBe(1));
  expect(stagedFiles(computer)).toEqual([]);
});

test('an upload follows the system’s proxy', async () => {
  const { computer } = await setUp();
  const asked: (string | undefined)[] = [];
  using bucket = await startPlainServer((_request, response) => response.writeHead(500).end());
  using proxy = await startPlainServer((request, response) => {
    asked.push(request.url);
    request.resume().on('end', () => response.end());
  });
  const path = computer.files.staging.pathOf(await computer.stage(randomBytes(10)));
  const request = {
    id: 'file',
    path,
    url: `${bucket.url}/key`,
    type: undefined,
    signal: new AbortController().signal,
  };
  expect(await putFile(request, `PROXY ${new URL(proxy.url).host};DIRECT`, () => {})).toMatchObject({ ok: true });
  expect(asked).toEqual([request.url]);
});

test('the cache drops the least recently opened file, keeps pinned ones, and serves offline', async () => {
  const { computer } = await setUp();
  for (const id of ['pinned', 'old', 'reopened', 'new']) await attach(computer, id, randomBytes(1000));
  await computer.drain();
  computer.files.cache.trim(0);
  computer.cacheLimit = 3000;
  await fetched(computer, 'pinned');
  computer.files.cache.pin('pinned', true);
  for (const id of ['reopened', 'old', 'reopened', 'new']) await fetched(computer, id);

  computer.isOnline = false;
  await computer.restart();
  const opened = ['pinned', 'old', 'reopened', 'new'].map((id) => computer.files.open({ id, version: 'newer' }));
  expect((await Promise.all(opened)).map(({ ok }) => ok)).toEqual([true, false, true, true]);
  expect(computer.files.cache.usage()).toEqual({ usedBytes: 3000, pinnedBytes: 1000, limitBytes: 3000 });
});

test('a download that breaks off leaves nothing behind', async () => {
  const { computer } = await setUp();
  using bucket = await startPlainServer((_request, response) => {
    response.writeHead(200, { 'content-length': 1000 }).write('half', () => response.destroy());
  });
  computer.isOnline = true;
  computer.intercept = async () => Response.json({ url: `${bucket.url}/key` });
  expect(await computer.files.open({ id: '../../file', version: '1' })).toMatchObject({ ok: false, code: 'offline' });
  expect([stagedFiles(computer), computer.files.cache.usage().usedBytes]).toEqual([[], 0]);
});

test('a message keeps one Idempotency-Key across a lost answer and a restart; a large file goes by link', async () => {
  const { computer, transport } = await setUp();
  const contents = { 'small.txt': Buffer.from('Small'), 'large.bin': randomBytes(6 * 2 ** 20) };
  const attachments = await Promise.all(
    Object.entries(contents).map(async ([name, bytes]) => ({ name, type: '', stagedId: await computer.stage(bytes) })),
  );
  computer.intercept = losingAnswer(
    (path) => path === '/message',
    () => (computer.isOnline = false),
  );
  computer.isOnline = true;
  computer.outbox.queueMessage('the-key', draft({ subject: 'Receipts', attachments }));
  await until(() => expect(computer.isOnline).toBe(false));
  await computer.restart();
  await computer.drain();

  expect(computer.requests.map(({ path }) => path.split('/')[1])).toEqual(['files', 'message', 'message']);
  for (const { init } of computer.requests.slice(1)) {
    expect(init.headers).toMatchObject({ 'idempotency-key': 'the-key' });
    expect(JSON.parse(String(init.body)).attachment).toEqual([
      { name: 'small.txt', data: 'U21hbGw=' },
      { name: 'large.bin', url: expect.not.stringContaining('?') },
    ]);
  }
  const atoms = Object.values(await ownAtoms(transport));
  expect(atoms.filter(({ content }) => content === 'Hello')).toHaveLength(1);
  const large = atoms.find(({ name }) => name === 'large.bin');
  expect((await fetched(computer, large?.id ?? '')).equals(contents['large.bin'])).toBe(true);
  expect(computer.outbox.store.sentMessages()).toMatchObject([{ threadId: large?.parent }]);
  expect(stagedFiles(computer)).toEqual([]);
});

test('messages to one conversation keep their order past `busy`, and `sandboxUnavailable` is final', async () => {
  const { computer } = await setUp();
  const faults = [
    { code: 'busy', status: 503 },
    { code: 'sandboxUnavailable', status: 502 },
  ];
  computer.intercept = async (path, init, forward) => {
    const fault = faults.shift();
    return fault ? Response.json({ ok: false, code: fault.code, error: fault.code }, fault) : forward(path, init);
  };
  for (const text of ['one', 'two']) computer.outbox.queueMessage(text, draft({ text }));
  await computer.drain();
  expect(computer.requests.map(({ init }) => JSON.parse(String(init.body)).message)).toEqual(['one', 'one', 'two']);
  expect(computer.unsent()).toMatchObject([{ state: 'refused', text: 'one' }]);
});
