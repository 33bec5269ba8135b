import { chunk, range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { openHistory } from '#electron/workspace/outbox/history.ts';
import type { Transport } from '#shared/http/transport.ts';
import { readHead } from '#shared/worklyn/sync-client.ts';
import {
  change,
  create,
  losingAnswer,
  ownAtoms,
  patchesOf,
  refusing,
  sentPatches,
  setUp,
  until,
  write,
} from './computer.ts';

const retype = (id: string, from: string, to: string) => change(id, { content: to }, { content: from });

async function keptTexts(transport: Transport): Promise<(string | undefined)[]> {
  const notes = Object.values(await ownAtoms(transport)).filter(({ type }) => type === 'note');
  return notes.map(({ content }) => content).sort();
}

async function createMany(transport: Transport, count: number) {
  const ids = range(count).map((n) => `t${n}`);
  for (const part of chunk(ids, 100)) await write(transport, ...part.map((id) => create(id, { content: 'old' })));
  const head = await readHead(transport);
  return ids.map((id) => ({ ...retype(id, 'old', 'mine'), baseCursor: head.ok ? head.value : 0 }));
}

test('after a month offline only the edited title is sent, and other fields keep their remote changes', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { name: 'Old', content: 'Old' }));
  computer.queue(change('a', { name: 'Mine' }, { name: 'Old' }));
  await write(transport, change('a', { content: 'Theirs', status: 'done' }));
  await computer.drain();
  expect(sentPatches(computer)).toEqual([{ opId: expect.any(String), id: 'a', type: 'task', set: { name: 'Mine' } }]);
  expect(await ownAtoms(transport)).toEqual({ a: expect.objectContaining({ name: 'Mine', content: 'Theirs' }) });
});

test('when both sides changed a text, both versions reach the account', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { name: 'Plan', content: 'old' }));
  computer.queue(retype('a', 'old', 'mine'));
  await write(transport, change('a', { content: 'theirs' }));
  await computer.drain();
  const { a, ...others } = await ownAtoms(transport);
  expect(a?.content).toBe('mine');
  expect(Object.values(others)).toMatchObject([{ parent: 'a', name: 'Other version of “Plan”', content: 'theirs' }]);
  const [conflict] = computer.outbox.store.history.conflicts();
  expect(conflict).toMatchObject({ atomId: 'a', field: 'content', text: 'theirs' });
  computer.outbox.dismissConflict(conflict?.id ?? 0);
  expect(computer.outbox.counts.getState().conflicts).toBe(0);
});

test.each([
  { didArrive: true, content: 'theirs', kept: [] },
  { didArrive: false, content: 'mine', kept: ['theirs'] },
])('a remote edit after an unanswered push (arrived: $didArrive)', async ({ didArrive, content, kept }) => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { content: 'old' }));
  const lose = losingAnswer(
    (path, init) => patchesOf(path, init).length > 0,
    () => (computer.isOnline = false),
  );
  computer.intercept = (path, init, forward) =>
    lose(path, init, didArrive || init.method !== 'POST' ? forward : async () => new Response());
  computer.isOnline = true;
  computer.queue(retype('a', 'old', 'mine'));
  await until(() => expect(computer.isOnline).toBe(false));
  await computer.restart();
  await write(transport, change('a', { content: 'theirs' }));
  computer.intercept = undefined;
  await computer.drain();
  expect((await ownAtoms(transport)).a?.content).toBe(content);
  expect(await keptTexts(transport)).toEqual(kept);
});

test('text typed into an atom that was deleted elsewhere is shown as refused', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { content: 'old' }), change('a', { deleted: true }));
  computer.queue(retype('a', 'old', 'mine'));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ text: 'mine', reason: expect.stringMatching(/deleted elsewhere/) }]);
});

test('unsent autosaves become one patch, and the history keeps what was typed over', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { content: 'old' }));
  const texts = ['old', 'Dear', 'Dear team', 'Hello', 'Hello all'];
  for (const [index, text] of texts.slice(1).entries()) computer.queue(retype('a', texts[index] ?? '', text));
  expect(computer.overlay.size).toBe(1);
  await computer.drain();
  expect(sentPatches(computer)).toMatchObject([{ set: { content: 'Hello all' } }]);
  expect(await keptTexts(transport)).toEqual([]);
  expect(computer.outbox.store.history.versionsOf('a').map(({ text }) => text)).toEqual([
    'Hello all',
    'Dear team',
    'old',
  ]);
});

test('discarding a refused text edit does not make the next one look like a conflict', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { content: 'old' }));
  computer.intercept = refusing(({ set }) => (set?.content === 'long' ? 'tooLarge' : undefined));
  const keys = computer.queue(retype('a', 'old', 'long'));
  await computer.drain();
  computer.queue(retype('a', 'long', 'short'));
  computer.outbox.discard(keys);
  await computer.drain();
  expect(await ownAtoms(transport)).toEqual({ a: expect.objectContaining({ content: 'short' }) });
});

test('500 text edits are checked with one read of the feed', async () => {
  const { computer, transport } = await setUp();
  computer.queue(...(await createMany(transport, 500)));
  await computer.drain();
  expect(computer.requests.map(({ method }) => method)).toEqual(['GET', ...Array(5).fill('POST')]);
});

test('a long queue finds remote changes made before it drains, and while it does', async () => {
  const { computer, transport } = await setUp();
  computer.queue(...(await createMany(transport, 300)));
  await write(transport, change('t150', { content: 'before' }));
  computer.intercept = async (path, init, forward) => {
    if (patchesOf(path, init)[0]?.id === 't100') await write(transport, change('t250', { content: 'during' }));
    return forward(path, init);
  };
  await computer.drain();
  expect(await keptTexts(transport)).toEqual(['before', 'during']);
  expect(computer.requests.length).toBeLessThanOrEqual(6);
});

test('when the feed no longer reaches back, each atom is read', async () => {
  const { computer, transport } = await setUp();
  const edits = await createMany(transport, 10);
  computer.queue(...edits.map((edit) => ({ ...edit, baseCursor: 1_000_000 })));
  await write(transport, change('t3', { content: 'theirs' }));
  await computer.drain();
  expect(await keptTexts(transport)).toEqual(['theirs']);
});

test('a text changed while its tree was not shared is kept, though the feed names only the root', async () => {
  const { computer, transport, server } = await setUp({ feed: 'roots' });
  const other = server.addAccount();
  const ids = range(6).map((n) => `t${n}`);
  await write(other.transport, create('root'), ...ids.map((id) => create(id, { parent: 'root', content: 'old' })));
  server.share('root', server.account.userId, 'editor');
  computer.queue(...ids.map((id) => ({ ...retype(id, 'old', 'mine'), baseCursor: server.head() })));
  server.revoke('root', server.account.userId);
  await write(other.transport, change('t3', { content: 'theirs' }));
  server.share('root', server.account.userId, 'editor');
  await computer.drain();
  expect(server.atom('t3')?.content).toBe('mine');
  expect([...(await keptTexts(other.transport)), ...(await keptTexts(transport))]).toEqual(['theirs']);
});

test('the history drops its oldest versions past its limit, but no open conflict', async () => {
  const { computer } = await setUp();
  const history = openHistory(computer.outbox.store.database, 5000);
  const atom = { id: 'a', type: 'note' };
  history.record(atom, 'content', 'theirs', 'conflict');
  for (const n of range(10)) history.record(atom, 'content', String(n).repeat(1000), 'typed');
  expect(history.versionsOf('a').map(({ text }) => text[0])).toEqual(['9', '8', '7', '6', 't']);
});
