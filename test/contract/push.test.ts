import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { discardOld } from '#electron/local/worklyn/retention.ts';
import { DAY, note, openWorkspace, task } from './workspace.ts';

test('patches apply in order, and one refusal does not stop the rest', async () => {
  const { me } = await openWorkspace();
  const answers = await me.push(
    task('a', { name: 'First', 'metadata.own.key': 1, 'refs.about': 'x' }),
    task('b', { parent: 'missing' }),
    task('a', { status: 'done' }, { unset: ['name'] }),
  );
  expect(answers).toMatchObject([
    { status: 'applied', cursor: 1, atom: { name: 'First', ownerId: 'me', role: 'owner' } },
    { status: 'refused', code: 'parentMissing' },
    { status: 'applied', cursor: 2, atom: { status: 'done', metadata: { own: { key: 1 } }, refs: { about: 'x' } } },
  ]);
  expect(answers[2].atom).not.toHaveProperty('name');
  expect(await me.ids()).toEqual(['a']);
});

test('an opId answers what it answered, for its own account, however late', async () => {
  const { me, other, server, clock } = await openWorkspace();
  const patches = [
    { ...note('a', { name: 'Old' }), opId: '1' },
    { ...note('b', { parent: 'c' }), opId: '2' },
  ];
  const first = await me.push(...patches);
  await me.push(note('a', { name: 'New' }), note('c'));
  expect(await me.push(...patches)).toEqual(first);
  expect(await other.push({ ...note('theirs'), opId: '1' })).toMatchObject([{ atom: { id: 'theirs' } }]);

  clock.now += 400 * DAY;
  discardOld(server.backend);
  expect(await me.push(...patches)).toEqual(first);
  expect(server.atom('a')?.name).toBe('New');
});

test('a new id with a held src is renamed, for each owner apart', async () => {
  const { me, other, server } = await openWorkspace();
  await me.push(note('a', { src: 'key', name: 'Held' }), note('c'));
  expect(await me.push(note('b', { src: 'key', name: 'New' }))).toMatchObject([
    { status: 'renamed', was: 'b', atom: { id: 'a', name: 'Held' } },
  ]);
  expect(server.atom('b')).toBeUndefined();
  expect(await me.outcomes(note('c', { src: 'key' }))).toEqual(['nameTaken']);
  expect(await other.outcomes(note('d', { src: 'key' }))).toEqual(['applied']);
});

test('every write moves updated, within one millisecond too, unless it is quiet', async () => {
  const { me } = await openWorkspace();
  const answers = await me.push(
    note('a'),
    note('a', { name: 'x' }),
    note('a', { name: 'y' }, { quiet: true }),
    note('b', { parent: 'a' }),
  );
  const [made, edited, quiet] = answers.map(({ atom }) => atom.updated);
  expect(edited > made).toBe(true);
  expect(quiet).toBe(edited);
  expect((await me.ask('GET /atoms/a')).body).toMatchObject({ updated: edited, name: 'y' });
});

test('what is no path, or the wrong kind of value, is invalid', async () => {
  const { me } = await openWorkspace();
  await me.push(task('a'));
  const paths = [
    'id',
    'type',
    'ownerId',
    'updated',
    'role',
    'parents',
    'metadata',
    'refs',
    'refs.a.b',
    'name.x',
    '__proto__',
    'metadata.__proto__.x',
    'metadata.',
    'metadata.2.3.4.5.6.7.8.9',
  ];
  const values = [
    { name: 1 },
    { name: null },
    { deleted: 'yes' },
    { created: 'today' },
    { 'refs.a': 1 },
    { 'metadata.deep': JSON.parse('['.repeat(1500) + ']'.repeat(1500)) },
    { 'metadata.dueDate': '2026-01-01' },
  ];
  const edits = [
    ...paths.map((path) => task('a', { [path]: 'x' })),
    ...values.map((set) => task('a', set)),
    task('a', {}, { unset: ['created'] }),
    note('a'),
    { id: 'b', type: 'unheard_of' },
  ];
  expect(await me.outcomes(...edits)).toEqual(edits.map(() => 'invalid'));
  expect(await me.outcomes(task('a', { 'metadata.2.3.4.5.6.7.8': 'x' }))).toEqual(['applied']);
});

test('a request that is not a push is refused whole', async () => {
  const { me } = await openWorkspace();
  const patches = range(101).map((index) => ({ ...note(`n${index}`), opId: `${index}` }));
  for (const body of [
    { patches },
    {},
    { patches: [{ id: 'a' }] },
    { patches: [], extra: 1 },
    { patches: [], from: 'x' },
  ]) {
    expect(await me.refusal('POST /sync', body)).toBe('400 invalid');
  }
  expect(await me.ids()).toEqual([]);
  expect((await me.ask('POST /sync', { from: 'automation', patches: patches.slice(1) })).body).toHaveLength(100);
});

test('writing needs write, and what an editor adds belongs to the owner of the tree', async () => {
  const { me, other, third, server } = await openWorkspace();
  await me.push(task('root'));
  server.share('root', 'other', 'editor');
  server.share('root', 'third', 'viewer');
  expect(
    await third.outcomes(task('root', { name: 'x' }), note('n', { parent: 'root' }), note('n', {}, { join: ['root'] })),
  ).toEqual(['forbidden', 'forbidden', 'forbidden']);
  expect(await other.push(note('child', { parent: 'root' }))).toMatchObject([
    { atom: { ownerId: 'me', role: 'editor' } },
  ]);
  expect(await other.outcomes(task('theirs'), note('child', { parent: 'theirs' }))).toEqual(['applied', 'forbidden']);
  expect(
    await me.outcomes(
      task('theirs', { name: 'x' }),
      task('root', { parent: 'child' }),
      task('root', { parent: 'root' }),
    ),
  ).toEqual(['forbidden', 'invalid', 'invalid']);
});

test('a writer who can no longer read the atom is answered its skeleton', async () => {
  const { me, other, server } = await openWorkspace();
  await me.push(task('root'), note('child', { parent: 'root', content: 'Private soon' }));
  server.share('root', 'other', 'editor');
  const [{ atom }] = await other.push(note('child', {}, { unset: ['parent'] }));
  expect(Object.keys(atom).sort()).toEqual(['created', 'id', 'type', 'updated']);
});

test('a credential never leaves the server', async () => {
  const { me } = await openWorkspace();
  const [{ atom }] = await me.push({
    id: 'key',
    type: 'credential',
    set: { content: 'secret', 'metadata.stored': true },
  });
  expect(Object.keys(atom).sort()).toEqual(['created', 'id', 'ownerId', 'role', 'type', 'updated']);
  expect([await me.ids(), await me.ids({ id: 'key' }), await me.ids({ type: 'credential' })]).toEqual([[], [], []]);
  expect(await me.pull(0)).toEqual({ changes: [], cursor: 0, more: false });
  expect([await me.refusal('GET /atoms/key'), await me.refusal('GET /files/key')]).toEqual([
    '404 notFound',
    '404 notFound',
  ]);
});

test('only containers take members, a person only contacts, and leaving needs share too', async () => {
  const { me, other, server } = await openWorkspace();
  await me.push(task('box'), note('plain'), { id: 'person', type: 'person' }, task('binned', { deleted: true }));
  const joining = ['box', 'plain', 'person', 'missing', 'binned'].map((id) => note('n', {}, { join: [id] }));
  expect(await me.outcomes(...joining)).toEqual(['applied', 'invalid', 'invalid', 'parentMissing', 'parentDeleted']);
  expect(await me.outcomes({ id: 'c', type: 'contact', join: ['person'] })).toEqual(['applied']);
  server.share('n', 'other', 'editor');
  expect(await other.outcomes(note('n', {}, { leave: ['box'] }))).toEqual(['forbidden']);
  expect((await me.push(note('n', {}, { leave: ['box'] })))[0].atom).not.toHaveProperty('parents');
});

test('a deleted tree takes no writes, and comes back as it was', async () => {
  const { me } = await openWorkspace();
  await me.push(
    task('root'),
    task('kept', { parent: 'root' }),
    task('binned', { parent: 'root' }),
    note('leaf', { parent: 'binned' }),
  );
  await me.push(task('binned', { deleted: true }), task('root', { deleted: true }));
  expect(await me.ids()).toEqual([]);
  expect(await me.outcomes(task('kept', { name: 'x' }), note('new', { parent: 'kept' }))).toEqual([
    'parentDeleted',
    'parentDeleted',
  ]);
  await me.push(task('root', { deleted: false }));
  expect(await me.ids()).toEqual(['root', 'kept']);
});

test('a write that more than 90 accounts can see, or an atom past its size, is tooLarge', async () => {
  const { me, server } = await openWorkspace({ limits: { atomBytes: 1000 } });
  await me.push(note('a'));
  expect(await me.outcomes(note('a', { content: 'é'.repeat(500) }))).toEqual(['tooLarge']);
  server.backend.database.transaction(() => range(89).map(() => server.share('a', server.addAccount().userId)));
  expect(await me.outcomes(note('a', { name: 'Seen by 90' }))).toEqual(['applied']);
  server.share('a', 'other');
  expect(await me.outcomes(note('a', { name: 'Seen by 91' }))).toEqual(['tooLarge']);
  expect(server.atom('a')?.name).toBe('Seen by 90');
});

test('a fault in one patch answers it busy, and its retry applies', async () => {
  const { me, server } = await openWorkspace();
  const { database } = server.backend;
  database.run(
    `CREATE TEMP TRIGGER fault BEFORE INSERT ON feed WHEN new.atom = 'b' BEGIN SELECT raise(ABORT, 'fault'); END`,
  );
  const patches = ['a', 'b', 'c'].map((id) => ({ ...note(id), opId: id }));
  expect(await me.outcomes(...patches)).toEqual(['applied', 'busy', 'applied']);
  expect(await me.ids()).toEqual(['c', 'a']);
  expect(server.faults.splice(0)).toHaveLength(1);
  database.run('DROP TRIGGER fault');
  expect((await me.push(...patches)).map(({ cursor }) => cursor)).toEqual([1, 3, 2]);
});

test('on a full disk nothing is answered applied that was not kept', async () => {
  const { me, server } = await openWorkspace();
  const { database } = server.backend;
  const patches = [note('small'), note('large', { content: 'x'.repeat(500_000) })].map((edit) => ({
    ...edit,
    opId: edit.id,
  }));
  database.run('PRAGMA max_page_count = 1');
  const { status, body } = await me.ask('POST /sync', { patches });
  const applied = status === 503 ? [] : body.flatMap(({ atom }: any) => atom?.id ?? []);
  expect(JSON.stringify(body)).toMatch(/busy.*disk is full/);
  expect(await me.ids()).toEqual(applied);
  expect(server.faults.splice(0)).toHaveLength(1);
  database.run('PRAGMA max_page_count = 100000');
  expect(await me.outcomes(...patches)).toEqual(['applied', 'applied']);
});
