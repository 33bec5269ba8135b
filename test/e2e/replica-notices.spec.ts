import { createRandom, seedCorpus } from '../support/corpus.ts';
import { expect, OFTEN, test } from '../support/replica-lab/fixture.ts';
import { rename } from '../support/replica-lab/shorthands.ts';

const list = (source, more = {}) => ['list', { source, limit: 3, ...more }];
const QUERIES = {
  notes: list({ kind: 'all' }, { types: ['note'] }),
  tasks: list({ kind: 'all' }, { types: ['task'] }),
  due: list({ kind: 'due', by: { year: 2030, month: 1, day: 1 } }, { types: ['task'] }),
  children: list({ kind: 'children', id: 'task-0' }),
  members: list({ kind: 'members', id: 'task-1' }, { types: ['note'] }),
  detail: ['detail', 'note-0'],
  names: ['getMany', ['note-1', 'task-1']],
};
const watch = (rig) => rig.page.evaluate((queries) => globalThis.lab.watch(queries), QUERIES);
const watched = (rig) => rig.page.evaluate(() => globalThis.lab.watched);
const apply = (rig, revision, put, removedKeys = []) => rig.ask('applyPending', { revision, put, removedKeys });

async function startWithAtoms(rig) {
  rig.server.write([0, 1, 2, 3].flatMap((at) => [rename(`note-${at}`, 'Note'), rename(`task-${at}`, 'Task', 'task')]));
  await rig.start();
  await rig.untilLive();
  await watch(rig);
}

test('an edit, here or elsewhere, reruns only the queries that it touches', async ({ rig }) => {
  await startWithAtoms(rig);
  await apply(rig, 1, [{ key: 'edit', seq: 1, patch: rename('note-0', 'Here') }]);
  await expect.poll(async () => (await watched(rig)).answers.detail.atom.name, OFTEN).toBe('Here');
  expect(new Set((await watched(rig)).reruns)).toEqual(new Set(['notes', 'detail']));

  await watch(rig);
  rig.server.write([rename('task-1', 'Elsewhere', 'task')]);
  await expect.poll(async () => (await watched(rig)).answers.names[1].name, OFTEN).toBe('Elsewhere');
  expect(new Set((await watched(rig)).reruns)).toEqual(new Set(['tasks', 'names']));
});

test('through random edits, no query that was not rerun has a stale answer', async ({ rig }) => {
  await startWithAtoms(rig);
  const random = createRandom(1);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const some = (type) => `${type}-${pick([0, 1, 2, 3, 4])}`;
  const changes = [
    () => ({ set: { name: `${random()}` } }),
    () => ({ set: { status: pick(['open', 'done']) } }),
    () => ({ set: { parent: some('task') } }),
    () => ({ unset: ['parent'] }),
    () => ({ [pick(['join', 'leave'])]: ['task-1'] }),
    () => ({ set: { 'refs.about': some('task') } }),
    () => ({ set: { 'metadata.dueDate': { year: pick([2020, 2040]), month: 1, day: 1 } } }),
    () => ({ set: { deleted: random() < 0.4 } }),
  ];
  for (let step = 1; step <= 80; step++) {
    const type = pick(['note', 'task']);
    const patch = { id: some(type), type, ...pick(changes)() };
    if (random() < 0.5) rig.server.write([patch]);
    else await apply(rig, step, [{ key: `${step}`, seq: step, patch, isNew: true }], [`${step - 3}`, `${step - 4}`]);
    await rig.until({ cursor: rig.server.head() });
    await expect(async () => {
      const fresh = await Promise.all(Object.values(QUERIES).map((query) => rig.ask(...query)));
      expect(Object.values((await watched(rig)).answers)).toEqual(fresh);
    }, JSON.stringify(patch)).toPass({ timeout: 20_000, ...OFTEN });
  }
});

test('shared trees are read before own containers are asked for members, and the copy is ready meanwhile', async ({
  rig,
}) => {
  const { own, shared } = seedCorpus(rig.server, { own: 100, shared: 40 });
  const ownIds = new Set(own.map(({ id }) => id));
  const asksOwnContainer = ({ query }) => ownIds.has(query.get('memberOf'));
  const releaseTree = rig.proxy.hold(({ query }) => query.has('parent'), 1);
  const release = rig.proxy.hold(asksOwnContainer);
  await rig.start();
  await rig.until({ state: 'loading', isSearchable: true, isReady: false });
  releaseTree();
  await rig.until({ state: 'loading', isReady: true, atoms: own.length + shared.length });
  release();
  await rig.untilLive();
  const crawl = rig.proxy.seen(({ query }) => query.has('parent') || query.has('memberOf'));
  expect(crawl.findIndex(asksOwnContainer)).toBe(crawl.findLastIndex((request) => !asksOwnContainer(request)) + 1);
});
