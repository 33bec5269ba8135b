import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { openRecentlyDeleted } from '#electron/workspace/outbox/recently-deleted.ts';
import { digestsOf, toDeletedAtom } from '#shared/outbox/deleted.ts';
import { change, create, ownAtoms, patchesOf, refusing, setUp, until, write } from './computer.ts';

const DAY = 24 * 3_600_000;

/** `deletion` is the delete of `root` by someone who has seen the tree as it is now. */
async function setUpTree(options = undefined) {
  const rig = await setUp(options);
  await write(
    rig.transport,
    create('root', { name: 'Root', content: 'old' }),
    create('twig', { name: 'Twig', parent: 'root' }),
    create('leaf', { name: 'Leaf', parent: 'twig' }),
    create('apart', { name: 'Apart' }),
  );
  const tree = ['root', 'twig', 'leaf'].map((id) => rig.server.atom(id));
  const deletion = {
    ...change('root', { deleted: true }),
    deletes: toDeletedAtom(tree[0], Date.now()),
    seen: { digests: digestsOf(tree), cursor: rig.server.head() },
  };
  return { ...rig, deletion };
}

const LATER_TEXTS = [
  ['its body', change('root', { content: 'later' }), 'Root'],
  ['a grandchild’s title', change('leaf', { name: 'Later' }), 'Later'],
  ['a new item deep under it', create('new', { name: 'New', parent: 'leaf' }), 'New'],
  ['an item moved into it', change('apart', { parent: 'twig' }), 'Apart'],
];

test.each(LATER_TEXTS)('a delete is held by text written later in %s', async (_where, later, name) => {
  for (const cursor of ['followed', 'too old']) {
    const { computer, transport, server, deletion } = await setUpTree({ feed: 'roots' });
    if (cursor === 'too old') deletion.seen.cursor = 1_000_000;
    computer.queue(deletion);
    await write(transport, later);
    await computer.restart();
    await computer.drain();
    expect(computer.unsent()).toMatchObject([{ isQuestion: true, reason: expect.stringContaining(`“${name}”`) }]);
    expect(server.atom('root').deleted).toBeUndefined();
    expect(computer.outbox.deleted.list(10)).toEqual([]);
  }
});

test('other changes hold no delete, and cost one read of the feed', async () => {
  const { computer, transport, server, deletion } = await setUpTree();
  computer.queue(deletion);
  await write(transport, change('leaf', { status: 'done' }), change('apart', { content: 'later' }));
  await computer.drain();
  expect(server.atom('root').deleted).toBe(true);
  expect(computer.requests.map(({ method }) => method)).toEqual(['GET', 'POST']);
});

test('a long queue of deletes shares its reads of the feed, and notices text written while it drains', async () => {
  const { computer, transport, server } = await setUp();
  const ids = range(400).map((n) => `t${n}`);
  server.write(ids.map((id) => create(id, { name: id }).patch));
  const seen = (id) => ({ cursor: server.head(), digests: digestsOf([server.atom(id)]) });
  computer.queue(...ids.map((id) => ({ ...change(id, { deleted: true }), seen: seen(id) })));
  computer.intercept = async (path, init, forward) => {
    if (patchesOf(path, init)[0]?.id === 't100') await write(transport, change('t350', { content: 'during' }));
    return forward(path, init);
  };
  await computer.drain();
  expect(Object.keys(await ownAtoms(transport))).toEqual(['t350']);
  // Four pushes, two reads of the feed, and the changed item with its children.
  expect(computer.requests).toHaveLength(8);
});

test('a tree that cannot be read asks once, and holds up no other edit', async () => {
  const { computer, server, deletion } = await setUpTree();
  computer.intercept = async (path, init, forward) =>
    path.includes('parent=twig') ? Response.json({ atoms: [{ id: 7 }], more: false }) : forward(path, init);
  const keys = computer.queue({ ...deletion, seen: { digests: [] } }, change('apart', { status: 'done' }));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ isQuestion: true, reason: expect.stringContaining('malformed') }]);
  computer.outbox.retry(keys);
  await computer.drain();
  expect(server.atom('root').deleted).toBe(true);
});

test('“delete anyway” covers the text that was asked about, and no later one', async () => {
  const { computer, transport, server, deletion } = await setUpTree();
  const keys = computer.queue(deletion);
  for (const content of ['later', 'later still']) {
    await write(transport, change('leaf', { content }));
    computer.outbox.retry(keys);
    await computer.drain();
    expect(computer.unsent()).toMatchObject([{ isQuestion: true }]);
  }
  computer.outbox.retry(keys);
  await computer.drain();
  expect(server.atom('root').deleted).toBe(true);
});

test('a delete that 0.1.0 queued is judged by the time, and its undo withdraws the question', async () => {
  const { computer, transport } = await setUpTree();
  computer.queue(change('root', { deleted: true }));
  const [{ queuedAt }] = computer.unsent();
  await until(() => expect(Date.now()).toBeGreaterThan(queuedAt));
  await write(transport, change('leaf', { content: 'later' }));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ isQuestion: true }]);
  computer.queue(change('root', { deleted: false }));
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
});

test('a delete asks before it takes an item whose move out of the tree was refused', async () => {
  const { computer, deletion } = await setUpTree();
  computer.intercept = refusing(({ set }) => (set?.parent ? 'forbidden' : undefined));
  computer.queue(change('leaf', { parent: 'apart' }), deletion);
  await computer.drain();
  expect(computer.unsent()[1]).toMatchObject({ isQuestion: true, reason: expect.stringMatching(/“Leaf”.*moved out/) });
});

test('a deleted tree is listed for 30 days, across a restart, and comes back whole', async () => {
  const { computer, transport, deletion } = await setUpTree();
  computer.queue(deletion);
  await computer.drain();
  await computer.restart();
  expect(Object.keys(await ownAtoms(transport))).toEqual(['apart']);
  for (const [days, listed] of [
    [29.9, [{ name: 'Root' }]],
    [30.1, []],
  ]) {
    const later = openRecentlyDeleted(computer.folder, computer.outbox.store.queue, () => Date.now() + days * DAY);
    expect(later.list(10)).toMatchObject(listed);
    later.close();
  }

  computer.isOnline = false;
  computer.queue(change('root', { deleted: false }));
  expect(computer.outbox.deleted.list(10)).toMatchObject([{ isRestoring: true }]);
  await computer.drain();
  expect(Object.keys(await ownAtoms(transport)).sort()).toEqual(['apart', 'leaf', 'root', 'twig']);
  expect(computer.outbox.deleted.list(10)).toEqual([]);
});

test('a delete is held by text written elsewhere that an edit before it has just displaced', async () => {
  const { computer, transport, server, deletion } = await setUpTree();
  deletion.seen.digests.push(...digestsOf([{ ...server.atom('root'), content: 'mine' }]));
  const [, key] = computer.queue(change('root', { content: 'mine' }, { content: 'old' }), deletion);
  await write(transport, change('root', { content: 'theirs' }));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ isQuestion: true, reason: expect.stringContaining('Other version') }]);
  expect(Object.values(await ownAtoms(transport))).toContainEqual(expect.objectContaining({ content: 'theirs' }));
  computer.outbox.retry([key]);
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(server.atom('root').deleted).toBe(true);
});
