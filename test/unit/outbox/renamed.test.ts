import { expect, test } from 'vitest';
import { change, create, ownAtoms, refusing, setUp, write } from './computer.ts';

test('`renamed` rewrites what is queued, now and later, and writes the fields that were not applied', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('held', { src: 'url:x', name: 'Theirs' }), create('other'));
  computer.queue(
    create('mine', { src: 'url:x', name: 'Mine', status: 'doing' }),
    create('child', { parent: 'mine', 'refs.about': 'mine' }),
    { patch: { id: 'other', type: 'task', join: ['mine'] } },
  );
  computer.outbox.queueMessage('key', { to: [], subject: 'task://mine', text: 'Hello', attachments: [] });
  await computer.drain();
  await computer.restart();
  computer.queue(change('mine', { content: 'Late' }));
  await computer.drain();

  const atoms = await ownAtoms(transport);
  expect(computer.renames).toEqual([['mine', 'held']]);
  expect(atoms.mine).toBeUndefined();
  expect(atoms).toMatchObject({
    held: { name: 'Mine', status: 'doing', content: 'Late' },
    child: { parent: 'held', refs: { about: 'held' } },
    other: { parents: ['held'] },
  });
  const under = Object.values(atoms).filter(({ parent }) => parent === 'held');
  expect(under.map(({ content }) => content)).toEqual(expect.arrayContaining(['Theirs', 'Hello']));
});

test('a `renamed` create with nothing to add waits for its atom to be read again', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('held', { src: 'url:x', name: 'Same' }));
  computer.queue(create('mine', { src: 'url:x', name: 'Same' }));
  await computer.drain();
  expect([...computer.overlay.values()]).toMatchObject([{ applied: 'reread', patch: { id: 'held' } }]);
});

const HELD = create('held', { src: 'url:x', status: 'doing' });
const createAs = (id: string, status: string) => create(id, { src: 'url:x', status });
const ORDERS = [
  {
    name: 'a create, then an edit',
    before: [HELD],
    edits: [createAs('mine', 'todo'), change('held', { status: 'done' })],
  },
  {
    name: 'an edit, then a create',
    before: [HELD],
    edits: [change('held', { status: 'todo' }), createAs('mine', 'doing')],
  },
  { name: 'two creates', before: [], edits: [createAs('one', 'todo'), createAs('two', 'done')] },
];

test.each(ORDERS.flatMap((order) => ['none', 'busy', 'forbidden'].map((fault) => ({ ...order, fault }))))(
  'of two ids for one atom, the later edit wins: $name, with $fault for the first',
  async ({ before, edits, fault }) => {
    const { computer, transport } = await setUp();
    await write(transport, create('other'), ...before);
    const faults = fault === 'none' ? [] : [fault];
    computer.intercept = refusing(() => faults.shift());
    const keys = computer.queue(...edits, change('other', { status: 'done' }));
    await computer.drain();
    expect((await ownAtoms(transport)).other?.status).toBe('done');
    computer.outbox.retry(keys);
    await computer.drain();
    expect(computer.unsent()).toEqual([]);
    const merged = Object.values(await ownAtoms(transport)).filter(({ src }) => src);
    expect(merged).toMatchObject([{ status: edits[1]?.patch.set?.status }]);
  },
);

test('a copied item that the account already holds keeps its own references', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('theirs'), create('mine'), create('held', { src: 'url:x', 'refs.about': 'theirs' }));
  const edits = [create('copy', { src: 'url:x' }), change('copy', { 'refs.about': 'mine', 'refs.next': 'mine' })];
  computer.outbox.queue(edits.map((edit, index) => ({ ...edit, key: String(index), yields: true })));
  await computer.drain();
  expect((await ownAtoms(transport)).held?.refs).toEqual({ about: 'theirs', next: 'mine' });
});
