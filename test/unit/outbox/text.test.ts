import { chunk, range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { openHistory } from '#electron/workspace/outbox/history.ts';
import type { Transport } from '#shared/http/transport.ts';
import { readHead } from '#shared/worklyn/sync-client.ts';
import {
  change,
  create,
  losingAnswer,
  openComputer,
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
  const set = { name: 'Mine', 'metadata.textWrites1.name': { [computer.outbox.store.recentWrites.writerId]: 1 } };
  expect(sentPatches(computer)).toEqual([{ opId: expect.any(String), id: 'a', type: 'task', set }]);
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
  history.recordConflict(atom, 'content', 'theirs');
  for (const n of range(10)) history.recordEdit(atom, 'content', '', String(n).repeat(1000));
  expect(history.versionsOf('a').map(({ text }) => text[0])).toEqual(['9', '8', '7', '6', 't']);
});

test('edits to different places of a text or a title end in one, with no copy', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a', { name: 'Launch plan', content: 'One.\n\nTwo.' }));
  computer.queue(retype('a', 'One.\n\nTwo.', 'One, mine.\n\nTwo.'));
  computer.queue(change('a', { name: 'May launch plan' }, { name: 'Launch plan' }));
  await write(transport, change('a', { name: 'Launch plan, draft', content: 'One.\n\nTwo, theirs.' }));
  await computer.drain();
  expect(await ownAtoms(transport)).toEqual({
    a: expect.objectContaining({ name: 'May launch plan, draft', content: 'One, mine.\n\nTwo, theirs.' }),
  });
  expect(computer.outbox.counts.getState().conflicts).toBe(0);
});

test('a write that another computer crossed is merged in again, with no editor open and after a restart', async () => {
  const { computer, transport, server } = await setUp();
  const crossed = openComputer(transport, [5, 3_600_000]);
  onTestFinished(crossed.close);
  await write(transport, create('a', { content: 'one two' }));
  crossed.intercept = async (path, init, forward) => {
    if (patchesOf(path, init).length > 0) crossed.isOnline = false;
    return forward(path, init);
  };
  computer.intercept = async (path, init, forward) => {
    if (patchesOf(path, init).length > 0) {
      crossed.queue(retype('a', 'one two', 'ONE two'));
      await crossed.drain();
    }
    return forward(path, init);
  };
  computer.queue(retype('a', 'one two', 'one TWO'));
  await computer.drain();
  expect(server.atom('a')?.content).toBe('one TWO');
  await crossed.restart();
  Object.assign(crossed, { intercept: undefined, isOnline: true });
  await until(() => expect(server.atom('a')?.content).toBe('ONE TWO'));
  expect(await keptTexts(transport)).toEqual([]);
});

test('typing on in a passage that lost a clash makes no second clash', async () => {
  const { computer, transport, server } = await setUp();
  const loser = openComputer(transport);
  onTestFinished(loser.close);
  await write(transport, create('a', { content: 'Ship in May.' }));
  loser.queue(retype('a', 'Ship in May.', 'Ship in late July.'));
  await loser.drain();
  computer.queue(retype('a', 'Ship in May.', 'Ship in June.'));
  await computer.drain();
  loser.queue(retype('a', 'Ship in late July.', 'Ship in late sunny July.'));
  await loser.drain();
  expect(server.atom('a')?.content).toBe('Ship in June sunny.');
  expect(await keptTexts(transport)).toEqual(['late July']);
});

test('a refused edit is kept as it was typed, and merged afresh when it is retried', async () => {
  const { computer, transport, server } = await setUp();
  await write(transport, create('a', { content: 'one two THREE' }));
  computer.intercept = refusing(() => 'forbidden');
  const keys = computer.queue(retype('a', 'one two three', 'ONE two three'));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ text: 'ONE two three' }]);
  await write(transport, change('a', { content: 'one two 3' }));
  computer.intercept = undefined;
  computer.outbox.retry(keys);
  await computer.drain();
  expect(server.atom('a')?.content).toBe('ONE two 3');
});

test('a clash in a secret is kept as a secret, with none of it in metadata or the history', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('s', { content: 'key theirs' }, 'secret'));
  computer.queue({ patch: { id: 's', type: 'secret', set: { content: 'key mine' } }, base: { content: 'key old' } });
  await computer.drain();
  expect(sentPatches(computer)[1]).toMatchObject({ type: 'secret' });
  expect(sentPatches(computer)[1]?.set).toEqual({ name: expect.any(String), content: 'key theirs', parent: 's' });
  expect(computer.outbox.store.history.versionsOf('s')).toEqual([]);
});

test.each([
  { held: 'one two THREE', content: 'ONE two THREE', kept: [] },
  { held: 'ONE two three', content: 'ONE two three', kept: ['one two THREE'] },
])(
  'an unanswered push of version 0.1.0 loses nothing when the server holds "$held"',
  async ({ held, content, kept }) => {
    const { computer, transport, server } = await setUp();
    await write(transport, create('a', { content: held }));
    const rivals = [{ field: 'content', text: 'one two THREE', updated: new Date().toISOString() }];
    const edit = { ...retype('a', 'one two three', 'ONE two three'), rivals, attempted: true };
    const item = { ...edit, kind: 'edit', key: 'k', opId: 'o', seq: 1, queuedAt: 1 };
    computer.outbox.store.database.run('INSERT INTO items VALUES (1, ?)', JSON.stringify(item));
    await computer.restart();
    await computer.drain();
    expect(server.atom('a')?.content).toBe(content);
    expect(await keptTexts(transport)).toEqual(kept);
  },
);

test('the notices and versions that version 0.1.0 stored open whole', async () => {
  const { computer } = await setUp();
  computer.outbox.store.database.exec(`
    DROP TABLE writer; DROP TABLE recentWrites; ALTER TABLE history DROP COLUMN noteId; PRAGMA user_version = 1;
    INSERT INTO history VALUES (1, 'a', 'note', 'content', 'typed', 1, 0, 'mine');
    INSERT INTO history VALUES (2, 'a', 'note', 'content', 'conflict', 2, 1, 'theirs')`);
  await computer.restart();
  const { history } = computer.outbox.store;
  expect(history.versionsOf('a').map(({ text }) => text)).toEqual(['theirs', 'mine']);
  expect(history.conflicts()).toMatchObject([{ atomId: 'a', text: 'theirs', noteId: null }]);
});

async function setUpHistory() {
  const { computer } = await setUp();
  const clock = { now: Date.UTC(2026, 0, 1) };
  const history = openHistory(computer.outbox.store.database, undefined, () => clock.now);
  const record = (base: string, text: string) => history.recordEdit({ id: 'a', type: 'note' }, 'content', base, text);
  return { clock, history, record, texts: () => history.versionsOf('a').map(({ text }) => text) };
}

test('a sitting makes one version, wherever the typing is and whatever arrives meanwhile', async () => {
  const { clock, record, texts } = await setUpHistory();
  const note = (mine: number, theirs: number) => `Start ${'m '.repeat(mine)}middle ${'t '.repeat(theirs)}end`;
  for (const n of range(200)) {
    clock.now += 700;
    record(note(n, n), note(n + 1, n));
  }
  expect(texts()).toEqual([note(200, 199), note(0, 0)]);
  clock.now += 3_600_000;
  record(note(200, 199), note(201, 199));
  expect(texts()).toEqual([note(201, 199), note(200, 199), note(0, 0)]);
  record(note(201, 199), '');
  record('', 'Anew');
  expect(texts().slice(0, 2)).toEqual(['Anew', note(201, 199)]);
});

test('old versions thin out to one a day, and then to one a week', async () => {
  const { clock, history, record } = await setUpHistory();
  for (const n of range(4 * 100)) {
    clock.now += 6 * 3_600_000;
    record(`v${n}`, `v${n + 1}`);
  }
  const ages = history.versionsOf('a').map(({ at }) => (clock.now - at) / 86_400_000);
  const between = (from: number, to: number) => ages.filter((age) => age >= from && age < to).length;
  expect([between(0, 2), between(3, 30), between(37, 93)]).toEqual([8, 27, 8]);
});
