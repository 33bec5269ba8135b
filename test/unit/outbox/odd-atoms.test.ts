import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { change, create, ownAtoms, setUp, write } from './computer.ts';

/** Edits the text of `id` and then makes 150 other atoms, while every answer has `fields` in the atom `odd`. */
async function sendBehind(id, fields) {
  const { computer, transport } = await setUp();
  await write(transport, create('odd', { name: 'Old' }));
  computer.intercept = async (path, init, forward) => {
    const response = await forward(path, init);
    const body = JSON.parse(await response.text(), (_key, value) =>
      value?.id === 'odd' ? { ...value, ...fields } : value,
    );
    return Response.json(body, { status: response.status });
  };
  computer.queue(change(id, { name: 'New' }, { name: 'Old' }), ...range(150).map((at) => create(`other-${at}`)));
  await computer.drain();
  const atoms = await ownAtoms(transport);
  expect(Object.keys(atoms)).toHaveLength(151);
  return { name: atoms.odd.name, unsent: computer.unsent() };
}

test('an atom with a null field is edited like any other', async () => {
  expect(await sendBehind('odd', { content: null })).toEqual({ name: 'New', unsent: [] });
});

test('a malformed atom holds back only its own edit, which says why', async () => {
  expect(await sendBehind('odd', { content: 5 })).toMatchObject({
    name: 'Old',
    unsent: [{ state: 'refused', text: 'New', reason: expect.stringContaining('malformed') }],
  });
});

test('an id with a lone surrogate holds back no other edit', async () => {
  expect((await sendBehind('half\ud800', {})).unsent).toMatchObject([{ state: 'refused', text: 'New' }]);
});

test('an atom that the server keeps failing on holds back only its own edit, which goes once it can', async () => {
  const { computer, transport } = await setUp();
  await write(transport, create('odd', { name: 'Old' }));
  let isFailing = true;
  computer.isOnline = true;
  computer.intercept = (path, init, forward) =>
    isFailing && path.startsWith('/atoms/odd')
      ? Promise.resolve(Response.json({ ok: false, error: 'Fault.' }, { status: 500 }))
      : forward(path, init);
  computer.queue(change('odd', { name: 'New' }, { name: 'Old' }), ...range(150).map((at) => create(`other-${at}`)));
  await expect.poll(async () => Object.keys(await ownAtoms(transport)).length).toBe(151);
  expect((await ownAtoms(transport)).odd.name).toBe('Old');
  isFailing = false;
  await expect.poll(async () => (await ownAtoms(transport)).odd.name).toBe('New');
});
