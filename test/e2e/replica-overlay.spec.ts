import { expect, OFTEN, test } from '../support/replica-lab/fixture.ts';

const patch = (id, set, type = 'task') => ({ id, type, set });
const atomOf = async (rig, id) => (await rig.ask('getMany', [id]))[0];

/** Plays the outbox's part. */
function createOutbox(rig) {
  let revision = 0;
  return {
    put: (...put) => rig.ask('applyPending', { revision: ++revision, put, removedKeys: [] }),
    remove: (...removedKeys) => rig.ask('applyPending', { revision: ++revision, put: [], removedKeys }),
  };
}

test.use({ serverOptions: { limits: { streamBeatMs: 200 } } });

test.beforeEach(async ({ rig }) => {
  rig.server.write([
    patch('task', { name: 'Draft', status: 'todo' }),
    patch('reply', { parent: 'task', content: 'Looks good' }, 'message'),
  ]);
  await rig.start();
  await rig.untilLive();
});

test('pending edits show in lists, details and search, on top of remote changes', async ({ rig }) => {
  const outbox = createOutbox(rig);
  await outbox.put(
    { key: 'rename', seq: 1, patch: patch('task', { name: 'Proposal' }) },
    { key: 'create', seq: 2, isNew: true, patch: patch('subtask', { parent: 'task', name: 'Proofread' }) },
    { key: 'unheld', seq: 3, patch: patch('elsewhere', { name: 'Prologue' }) },
  );
  rig.server.write([patch('task', { status: 'doing' })]);
  await rig.untilLive();
  expect(await atomOf(rig, 'task')).toMatchObject({ name: 'Proposal', status: 'doing', isPending: true });
  expect(await rig.ids({ types: ['task'], sort: 'name' })).toEqual(['subtask', 'task']);
  expect(await rig.ids({ source: { kind: 'children', id: 'task' } })).toEqual(['subtask', 'reply']);
  expect((await rig.ask('detail', 'subtask')).ancestors).toMatchObject([{ name: 'Proposal' }]);
  expect((await rig.search('pro')).map(({ name }) => name.text).sort()).toEqual(['Proofread', 'Proposal']);
  expect(await rig.search('draft')).toEqual([]);

  await outbox.remove('rename', 'create');
  expect((await rig.list({ types: ['task'] })).atoms).toMatchObject([{ name: 'Draft', status: 'doing' }]);
});

test('a pending delete hides its tree, and an undo shows at once after the delete is confirmed', async ({ rig }) => {
  const outbox = createOutbox(rig);
  const edit = { key: 'delete', seq: 1, patch: patch('task', { deleted: true }) };
  await outbox.put(edit);
  expect(await rig.ids()).toEqual([]);
  await outbox.put({ ...edit, applied: rig.server.write([edit.patch])[0].cursor });
  await expect.poll(rig.released, OFTEN).toContain('delete');
  rig.proxy.setOffline(true);
  await outbox.put({ key: 'undo', seq: 2, patch: patch('task', { deleted: false }) });
  expect(await rig.ids()).toEqual(['task']);
});

test('an applied edit leaves only when the cursor has reached it', async ({ rig }) => {
  const edit = { key: 'reached', seq: 1, patch: patch('task', { name: 'Sent' }) };
  rig.proxy.setOffline(true);
  await createOutbox(rig).put({ ...edit, applied: rig.server.write([edit.patch])[0].cursor });
  await rig.until({ state: 'offline' });
  expect(await atomOf(rig, 'task')).toMatchObject({ name: 'Sent', isPending: true });
  rig.proxy.setOffline(false);
  await expect.poll(rig.released, OFTEN).toContain('reached');
  expect(await atomOf(rig, 'task')).toEqual({ ...rig.server.atom('task'), role: 'owner' });
});

for (const [key, applied] of [
  ['renamed', 'reread'],
  ['answered before a reload to a lower cursor', 9000],
]) {
  test(`an edit that was ${key} leaves when its atom has been read again`, async ({ rig }) => {
    rig.proxy.setOffline(true);
    await rig.until({ state: 'offline' });
    await createOutbox(rig).put({ key, seq: 1, patch: patch('task', { name: 'Never applied' }), applied });
    const isReread = ({ query }) => query.get('id') === 'task';
    const release = rig.proxy.hold(isReread);
    rig.proxy.setOffline(false);
    await expect.poll(() => rig.proxy.seen(isReread).length, OFTEN).toBeGreaterThan(0);
    expect(await rig.released()).not.toContain(key);
    release();
    await expect.poll(rig.released, OFTEN).toContain(key);
    expect((await atomOf(rig, 'task')).name).toBe('Draft');
  });
}

test('an atom made here costs no read when it comes back through the feed', async ({ rig }) => {
  const edit = { key: 'made', seq: 1, isNew: true, patch: patch('made', { created: '2020-01-01T00:00:00.000Z' }) };
  await createOutbox(rig).put(edit);
  const before = rig.proxy.seen('GET /atoms').length;
  rig.server.write([edit.patch]);
  await rig.untilLive();
  expect(rig.proxy.seen('GET /atoms')).toHaveLength(before);
});

test('a staged edit shows at once, and has a base cursor only if its base is the confirmed text', async ({ rig }) => {
  const staged = await rig.ask('stage', [
    { key: 'first', patch: patch('task', { name: 'One' }), base: { name: 'Draft' } },
    { key: 'second', patch: patch('task', { name: 'Two' }), base: { name: 'One' } },
  ]);
  expect(staged.map(({ baseCursor }) => baseCursor)).toEqual([rig.server.head(), undefined]);
  expect((await atomOf(rig, 'task')).name).toBe('Two');
  await rig.ask('unstage', ['first', 'second']);
  expect((await atomOf(rig, 'task')).name).toBe('Draft');
});
