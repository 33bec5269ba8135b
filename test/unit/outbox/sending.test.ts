import { range } from 'es-toolkit';
import { expect, test, vi } from 'vitest';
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

const isPush = (path: string, init: RequestInit): boolean => patchesOf(path, init).length > 0;

test('an edit survives a restart, and stays in the overlay until the replica releases it', async () => {
  const { computer, transport } = await setUp();
  const keys = computer.queue(create('a', { name: 'Plan' }));
  computer.outbox.release(keys);
  await computer.restart();
  expect(computer.outbox.counts.getState()).toMatchObject({ unsent: 1 });
  await computer.drain();
  expect((await ownAtoms(transport)).a).toMatchObject({ name: 'Plan' });
  expect([...computer.overlay.values()]).toMatchObject([{ applied: expect.any(Number) }]);
  expect(computer.outbox.counts.getState()).toMatchObject({ unsent: 0 });
  computer.outbox.release(keys);
  expect(computer.overlay.size).toBe(0);
});

test('250 patches with one forbidden, one busy, then a 401: the rest land once, and the refused text is kept', async () => {
  const { computer, transport } = await setUp();
  computer.queue(...range(250).map((n) => create(`t${n}`, { name: `Task ${n}` })));
  const faults = new Map([
    ['t7', 'forbidden'],
    ['t30', 'busy'],
  ]);
  const refuse = refusing(({ id }) => faults.get(id));
  let isSignedIn = true;
  computer.intercept = async (path, init, forward) => {
    if (!isSignedIn) return Response.json({ ok: false, code: 'unauthorised', error: 'Expired' }, { status: 401 });
    isSignedIn = false;
    return refuse(path, init, forward);
  };
  computer.isOnline = true;
  await until(() => expect(computer.outbox.counts.getState().problem).toMatch(/Sign in again/));
  expect(computer.outbox.counts.getState()).toMatchObject({ unsent: 152, refused: 1 });

  computer.intercept = undefined;
  await computer.restart();
  await computer.drain();
  expect(Object.keys(await ownAtoms(transport))).toHaveLength(249);
  expect(new Set(sentPatches(computer).map(({ opId }) => opId)).size).toBe(250);
  expect(Math.max(...computer.requests.map(({ path, init }) => patchesOf(path, init).length))).toBe(100);
  expect(computer.unsent()).toMatchObject([{ state: 'refused', text: 'Task 7', reason: 'Refused as forbidden.' }]);
  expect(computer.refused).toHaveLength(1);
});

test('a lost answer is retried under the same opId, and undoes no later write', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('a'));
  computer.intercept = losingAnswer(isPush, () => (computer.isOnline = false));
  computer.queue(change('a', { status: 'doing' }));
  computer.isOnline = true;
  await until(() => expect(computer.isOnline).toBe(false));
  await write(transport, change('a', { status: 'done' }));
  await computer.restart();
  await computer.drain();
  expect((await ownAtoms(transport)).a?.status).toBe('done');
});

test('all that depends on a refused create is held, and follows a retry under a new opId', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('old'), create('older'));
  computer.intercept = refusing(({ id }) => (id === 'p' ? 'forbidden' : undefined));
  const keys = computer.queue(
    create('p', { name: 'Launch' }),
    change('p', { status: 'doing' }),
    create('child', { parent: 'p' }),
    create('grandchild', { parent: 'child' }),
    { patch: { id: 'old', type: 'task', join: ['p'] } },
    change('older', { 'refs.about': 'p' }),
    create('free'),
  );
  computer.outbox.queueMessage('key', { to: [], subject: 'task://p', text: 'Hello', attachments: [] });
  await computer.drain();
  expect(computer.unsent().map(({ state }) => state)).toEqual(['refused', ...Array(6).fill('held')]);
  expect(sentPatches(computer).map(({ id }) => id)).toEqual(['p', 'free']);
  expect(computer.requests.map(({ path }) => path)).not.toContain('/message');

  computer.intercept = undefined;
  computer.outbox.retry(keys);
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  const [first, second] = sentPatches(computer).filter(({ set }) => set?.name === 'Launch');
  expect(first?.opId).not.toBe(second?.opId);
  expect(await ownAtoms(transport)).toMatchObject({ p: { status: 'doing' }, grandchild: {}, old: { parents: ['p'] } });
});

test('discarding a refused create never lets a later edit create half of it', async () => {
  const { computer, transport } = await setUp();
  computer.intercept = refusing(({ set }) => (set?.name ? 'invalid' : undefined));
  const [key = ''] = computer.queue(create('a', { name: 'Plan' }), change('a', { content: 'Words' }, { content: '' }));
  await computer.drain();
  computer.outbox.discard([key]);
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ state: 'refused', text: 'Words', canRetry: false }]);
  expect(await ownAtoms(transport)).toEqual({});
});

test('a patch that stays busy holds up no other', async () => {
  const { computer, transport } = await setUp();
  computer.intercept = refusing(({ id }) => (id === 'a' ? 'busy' : undefined));
  computer.isOnline = true;
  computer.queue(create('a'), create('b'), change('b', { status: 'done' }));
  await until(() => expect(computer.unsent()).toHaveLength(1));
  expect(await ownAtoms(transport)).toEqual({ b: expect.objectContaining({ status: 'done' }) });
});

test('a request refused whole costs only the patch that spoiled it', async () => {
  const { computer, transport } = await setUp();
  computer.intercept = async (path, init, forward) =>
    patchesOf(path, init).some(({ id }) => id === 't13')
      ? Response.json({ ok: false, code: 'tooLarge', error: 'Too large' }, { status: 413 })
      : forward(path, init);
  computer.queue(...range(40).map((n) => create(`t${n}`)));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ atomId: 't13', reason: 'Too large' }]);
  expect(Object.keys(await ownAtoms(transport))).toHaveLength(39);
});

test.each([200, 502])('a proxy’s HTML page with status %i refuses nothing', async (status) => {
  const { computer } = await setUp();
  computer.intercept = async () => new Response('<html>Sign in to the Wi-Fi</html>', { status });
  computer.isOnline = true;
  computer.queue(create('a'));
  await until(() => expect(computer.requests.length).toBeGreaterThan(2));
  expect(computer.unsent()).toMatchObject([{ state: 'waiting' }]);
});

test('edits under a tree keep their place around its delete and its undo', async () => {
  const { computer, transport } = await setUp();
  await write(
    transport,
    create('root'),
    create('leaf', { parent: 'root', name: 'One' }),
    create('twig', { parent: 'root', name: 'A' }),
  );
  computer.queue(
    change('leaf', { status: 'doing' }),
    change('leaf', { status: 'done' }),
    change('root', { deleted: true }),
    change('root', { deleted: false }),
    change('twig', { name: 'B' }, { name: 'A' }),
    change('leaf', { status: 'todo' }),
  );
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(await ownAtoms(transport)).toMatchObject({ leaf: { status: 'todo' }, twig: { name: 'B' } });
});

test('a key is queued once, across restarts', async () => {
  const { computer, transport } = await setUp();
  for (const id of ['first', 'second']) {
    computer.outbox.queueOnce([{ key: 'answer', edits: [{ key: id, ...create(id) }] }]);
    await computer.drain();
    computer.outbox.release([id]);
    await computer.restart();
  }
  expect(Object.keys(await ownAtoms(transport))).toEqual(['first']);
});

test('saving an edit looks at none of the other pending ones', async () => {
  const { computer } = await setUp();
  computer.queue(...range(50).map((n) => create(`t${n}`)));
  const walk = vi.spyOn(computer.outbox.store.queue.items, 'values');
  computer.queue(change('t7', { name: 'Plan' }, { name: '' }));
  expect(walk).not.toHaveBeenCalled();
  expect(computer.outbox.counts.getState().unsent).toBe(51);
});

test('a full disk gives a clear error, shows nothing as saved, and destroys nothing', async () => {
  const { computer, transport } = await setUp();
  computer.queue(create('a'));
  const { database } = computer.outbox.store;
  database.exec('PRAGMA max_page_count = 1');
  const edits = [create('b'), create('c', { content: 'x'.repeat(100_000) })].map((edit) => ({
    ...edit,
    key: edit.patch.id,
  }));
  expect(computer.outbox.queue(edits)).toMatchObject({
    ok: false,
    code: 'disk',
    error: expect.stringMatching(/disk is full/),
  });
  expect(computer.overlay.size).toBe(1);
  database.exec('PRAGMA max_page_count = 100000');
  await computer.drain();
  expect(Object.keys(await ownAtoms(transport))).toEqual(['a']);
});

test('an agent’s answer is not pushed as a person’s edit', async () => {
  const { computer } = await setUp();
  const answer = create('answer', { parent: 'task', content: 'Done', 'metadata.agent': 'Codex' }, 'message');
  computer.queue(create('task'));
  await computer.drain();
  computer.queue(create('before'), answer, create('after'));
  await computer.drain();
  const sources = computer.requests.flatMap(({ path, init }) =>
    patchesOf(path, init).map(({ id }) => [id, JSON.parse(String(init.body)).from]),
  );
  expect(sources).toEqual([
    ['task', undefined],
    ['before', undefined],
    ['answer', 'automation'],
    ['after', undefined],
  ]);
});
