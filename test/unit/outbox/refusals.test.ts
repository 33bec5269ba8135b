import { expect, test } from 'vitest';
import { listStuck } from '#electron/workspace/outbox/describe.ts';
import { change, create, draft, ownAtoms, refusing, sentPatches, setUp, write } from './computer.ts';

const retype = (id, from, to) => change(id, { content: to }, { content: from });
const PASTE = 'PASTE'.repeat(2 ** 18);
const tooLong = refusing(({ set }) => (String(set?.content).includes('PASTE') ? 'tooLarge' : undefined));

test('a refused move holds no other field of its item, no child and no message, and a second move replaces it', async () => {
  const { computer, transport, server } = await setUp();
  await write(transport, create('a', { content: 'old' }), create('b', { parent: 'a' }), create('c'));
  computer.queue(
    change('a', { parent: 'b' }),
    change('a', { status: 'done' }),
    retype('a', 'old', 'new'),
    create('child', { parent: 'a' }),
  );
  computer.outbox.queueMessage('key', draft({ subject: 'task://a' }));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ state: 'refused', reason: 'An item cannot move under itself.' }]);
  expect(listStuck(computer.outbox.store.queue, 'a')).toEqual(computer.unsent());
  expect(await ownAtoms(transport)).toMatchObject({ a: { status: 'done', content: 'new' }, child: { parent: 'a' } });

  computer.queue(change('a', { parent: 'c' }));
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(server.atom('a').parent).toBe('c');
});

test('typing on in a refused text stays one refusal, and taking the paste out sends the rest', async () => {
  const { computer, transport, server } = await setUp();
  await write(transport, create('a', { content: 'old' }));
  computer.intercept = tooLong;
  computer.queue(retype('a', 'old', `old ${PASTE}`));
  await computer.drain();
  computer.queue(retype('a', `old ${PASTE}`, `old ${PASTE} and more`));
  await computer.drain();
  expect(computer.unsent()).toMatchObject([{ state: 'refused', text: `old ${PASTE} and more` }]);
  expect(sentPatches(computer)).toHaveLength(1);

  await computer.restart();
  computer.queue(retype('a', `old ${PASTE} and more`, 'old and more'));
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(Object.keys(await ownAtoms(transport))).toEqual(['a']);
  expect(server.atom('a').content).toBe('old and more');
});

test('a text typed afresh goes on beside the refused one, which is kept', async () => {
  const { computer, transport, server } = await setUp();
  await write(transport, create('a', { content: 'old' }));
  computer.intercept = tooLong;
  computer.queue(retype('a', 'old', 'PASTE'));
  await computer.drain();
  computer.queue(retype('a', 'old', 'old, afresh'));
  await computer.drain();
  expect(server.atom('a').content).toBe('old, afresh');
  expect(computer.unsent()).toMatchObject([{ state: 'refused', text: 'PASTE' }]);
});

test('a new item whose paste was taken out before the refusal came is created', async () => {
  const { computer, server } = await setUp();
  computer.intercept = tooLong;
  computer.queue(create('a', { name: 'Plan', content: 'Keep PASTE' }), retype('a', 'Keep PASTE', 'Keep'));
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(server.atom('a')).toMatchObject({ name: 'Plan', content: 'Keep' });
});

test('what was typed into a deleted tree can be saved as new items', async () => {
  const { computer, transport, server } = await setUp();
  await write(transport, create('a', { name: 'Old', content: 'old' }), change('a', { deleted: true }));
  const [retyped, , created] = computer.queue(
    retype('a', 'old', 'mine'),
    change('a', { name: 'Mine' }, { name: 'Old' }),
    create('step', { name: 'Step', parent: 'a' }),
    create('substep', { name: 'Substep', parent: 'step' }),
  );
  computer.outbox.queueMessage('said', draft({ subject: 'task://a', text: 'A remark' }));
  await computer.drain();
  const [text, , remark] = [retyped, created, 'said'].map((key) => computer.outbox.saveAsNew(key).value);
  await computer.drain();
  expect(computer.unsent()).toEqual([]);
  expect(server.atom(text)).toMatchObject({ type: 'task', name: 'Mine', content: 'mine' });
  expect(server.atom(remark)).toMatchObject({ type: 'note', content: 'A remark' });
  expect(await ownAtoms(transport)).toMatchObject({ step: { name: 'Step' }, substep: { parent: 'step' } });
  expect(server.atom('a')).toMatchObject({ deleted: true, content: 'old' });
});
