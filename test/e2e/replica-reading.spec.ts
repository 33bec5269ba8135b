import { seedCorpus } from '../support/corpus.ts';
import { expect, OFTEN, test } from '../support/replica-lab/fixture.ts';

const at = (day) => new Date(Date.UTC(2024, 0, day)).toISOString();
const atom = (id, type, more = {}) => ({ id, type, created: at(1), updated: at(1), ...more });
const due = (day, hour = undefined) => ({ metadata: { dueDate: { year: 2024, month: 3, day, hour } } });
const marked = ({ text, ranges }) => ranges.map((range) => text.slice(...range));
const idsOf = (hits) => hits.map(({ atom }) => atom.id);

test('lists filter, count and sort, in any window', async ({ rig }) => {
  rig.server.seed([
    atom('late', 'task', { name: 'Step 10', status: 'todo', updated: at(4), ...due(1) }),
    atom('allDay', 'task', { name: 'step 2', status: 'done', updated: at(3), ...due(5) }),
    atom('morning', 'task', { name: 'Écrire', status: 'todo', updated: at(2), ...due(5, 9) }),
    atom('tomorrow', 'task', { updated: at(5), ...due(6) }),
    atom('note', 'note', { name: 'Agenda' }),
  ]);
  await rig.start();
  await rig.untilLive();
  expect(await rig.ids()).toEqual(['tomorrow', 'late', 'allDay', 'morning', 'note']);
  expect(await rig.ids({ offset: 1, limit: 2, isReversed: true })).toEqual(['morning', 'allDay']);
  expect(await rig.ids({ sort: 'name' })).toEqual(['note', 'morning', 'allDay', 'late', 'tomorrow']);
  expect(await rig.ids({ sort: 'name', isReversed: true })).toEqual(['late', 'allDay', 'morning', 'note', 'tomorrow']);
  const today = { source: { kind: 'due', by: { year: 2024, month: 3, day: 5 } }, sort: 'due' };
  expect(await rig.ids(today)).toEqual(['late', 'morning', 'allDay']);
  expect(await rig.list({ types: ['task'], exceptStatuses: ['done'], limit: 0 })).toEqual({
    total: 3,
    offset: 0,
    atoms: [],
    typeCounts: { task: 4, note: 1 },
    statusCounts: { todo: 2, done: 1, '': 1 },
  });
});

test('windows of a long list tile it exactly', async ({ rig }) => {
  const { own } = seedCorpus(rig.server, { own: 2000 });
  await rig.start();
  await rig.until({ hasOwnAtoms: true });
  const tiled = [];
  for (let offset = 0; offset < 2000; offset += 700) tiled.push(...(await rig.ids({ offset, limit: 700 })));
  expect(tiled).toEqual(own.map(({ id }) => id).reverse());
});

test('an atom comes with its ancestors, containers and references, and lists what points at it', async ({ rig }) => {
  rig.server.seed([
    atom('project', 'project'),
    atom('person', 'person'),
    atom('task', 'task', { parents: ['project'] }),
    atom('subtask', 'task', { parent: 'task' }),
    atom('reply', 'message', { parent: 'subtask', refs: { author: 'person', about: 'unreadable' } }),
  ]);
  await rig.start();
  await rig.untilLive();
  const detail = await rig.ask('detail', 'reply');
  expect(detail.ancestors.map(({ id }) => id)).toEqual(['task', 'subtask']);
  expect(Object.keys(detail.references)).toEqual(['author']);
  expect((await rig.ask('detail', 'task')).containers).toMatchObject([{ id: 'project' }]);
  expect(await rig.ask('detail', 'unreadable')).toBeUndefined();
  expect(await rig.ids({ source: { kind: 'children', id: 'task' } })).toEqual(['subtask']);
  expect(await rig.ids({ source: { kind: 'members', id: 'project' } })).toEqual(['task']);
  expect(await rig.ids({ source: { kind: 'referrers', id: 'person' } })).toEqual(['reply']);
});

test('search is blind to case and accents, and works in CJK and Thai', async ({ rig }) => {
  rig.server.seed([
    atom('chinese', 'note', { name: '明天的会议记录' }),
    atom('composed', 'note', { name: 'Réunion'.normalize('NFC') }),
    atom('decomposed', 'note', { content: 'La Réunion de lundi'.normalize('NFD') }),
    atom('thai', 'note', { content: 'พรุ่งนี้มีการประชุมทีม' }),
    atom('voiced', 'note', { name: 'がっこう'.normalize('NFD') }),
    atom('unvoiced', 'note', { name: 'かいぎ' }),
  ]);
  await rig.start();
  await rig.untilLive();
  expect((await rig.search('会议')).map(({ name }) => marked(name))).toEqual([['会议']]);
  const [first, second] = await rig.search(' REUN ');
  expect([marked(first.name), marked(second.snippet)]).toEqual([['Réun'], ['Réun'.normalize('NFD')]]);
  expect((await rig.search('ประชุม')).map(({ snippet }) => marked(snippet))).toEqual([['ประชุม']]);
  expect(idsOf(await rig.search('が'))).toEqual(['voiced']);
  expect(idsOf(await rig.search('か'))).toEqual(['unvoiced']);
  expect(await rig.search('议会')).toEqual([]);
  for (const syntax of ['"', 'NOT *', 'name: (', '§0', '']) expect(await rig.search(syntax)).toEqual([]);
});

test('search ranks names first, filters by type, follows changes and survives a restart', async ({ rig }) => {
  rig.server.seed([
    atom('exact', 'task', { name: 'Plan the launch' }),
    atom('prefix', 'note', { name: 'Planning' }),
    atom('content', 'note', { name: 'Minutes', content: `${'filler '.repeat(500)}the plan is set` }),
  ]);
  await rig.start();
  await rig.untilLive();
  const hits = await rig.search('plan');
  expect(idsOf(hits)).toEqual(['exact', 'prefix', 'content']);
  expect(hits[2].snippet.text).toMatch(/^…filler .* the plan is set$/);
  expect(idsOf(await rig.search('plan', { types: ['note'] }))).toEqual(['prefix', 'content']);
  expect(await rig.search('plan', { types: ['video'] })).toEqual([]);

  rig.server.write([
    { id: 'exact', type: 'task', set: { name: 'Ship it' } },
    { id: 'prefix', type: 'note', set: { deleted: true } },
  ]);
  await rig.untilLive();
  expect(idsOf(await rig.search('plan'))).toEqual(['content']);
  await rig.kill();
  rig.proxy.setOffline(true);
  await rig.start();
  expect(idsOf(await rig.search('ship'))).toEqual(['exact']);
});

test('a damaged search index is made again', async ({ rig }) => {
  rig.server.seed([atom('note', 'note', { name: 'Budget' })]);
  await rig.start();
  await rig.untilLive();
  await rig.search('budget');
  await rig.kill();
  await rig.page.evaluate(
    (name) =>
      navigator.locks.request(name, async () => {
        const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(name);
        for await (const file of (await folder.getDirectoryHandle('.opaque')).values()) {
          const writer = await file.createWritable({ keepExistingData: true });
          await writer.write({ type: 'write', position: 4096, data: new Uint8Array(9000).fill(7) });
          await writer.close();
        }
      }),
    rig.name,
  );
  await rig.start();
  expect(idsOf(await rig.search('budget'))).toEqual(['note']);
});

test('secrets are masked and unsearchable, and neither they nor a removed atom stay on disk', async ({ rig }) => {
  rig.server.seed([
    atom('secret', 'secret', { name: 'Vault', content: 'hunter2', metadata: { pin: 'hunter2' } }),
    atom('theirs', 'note', { ownerId: rig.server.addAccount('teammate').userId, content: 'first wording' }),
  ]);
  rig.server.share('theirs', 'owner');
  rig.proxy.inject('GET /atoms', {
    kind: 'rewrite',
    rewrite: (page) => ({ ...page, atoms: [atom('key', 'credential', { content: 'hunter2' }), ...page.atoms] }),
  });
  await rig.start();
  await rig.untilLive();
  rig.server.write([{ id: 'theirs', type: 'note', set: { content: 'second wording' } }], 'teammate');
  await rig.untilLive();
  expect(idsOf(await rig.search('wording'))).toEqual(['theirs']);
  rig.server.revoke('theirs', 'owner');
  await rig.untilLive();

  expect((await rig.list()).atoms).toEqual([expect.objectContaining({ name: 'Vault', isMasked: true })]);
  for (const text of ['vault', 'hunter2', 'wording']) expect(await rig.search(text)).toEqual([]);
  const stored = await rig.storedText();
  expect(stored).toContain('Vault');
  expect(stored).not.toMatch(/hunter2|wording/);
});

test('an atom expires with no event, by the server’s clock when ours is a day ahead', async ({ rig }) => {
  rig.server.seed([atom('lasting', 'note', { expiresAt: new Date(Date.now() + 3_600_000).toISOString() })]);
  await rig.start({ clockErrorMs: 86_400_000 });
  await rig.untilLive();
  const expiresAt = new Date(Date.now() + 700).toISOString();
  rig.server.write([{ id: 'brief', type: 'note', set: { name: 'Fleeting', expiresAt } }]);
  await rig.until({ cursor: rig.server.head() });
  await expect.poll(rig.storedText, OFTEN).not.toContain('Fleeting');
  expect(await rig.ids()).toEqual(['lasting']);
  await rig.until({ state: 'live', atoms: 1 });
});
