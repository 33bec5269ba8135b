import { expect, test } from 'vitest';
import { addSample, hasSample, removeSample } from '#electron/local/worklyn/sample/sample.ts';
import { note, openWorkspace } from '../../contract/workspace.ts';

test('the sample is marked, has something for every list, and is added once', async () => {
  const { server, me, clock } = await openWorkspace();
  addSample(server.backend, 'me');
  const { atoms } = await me.page();
  addSample(server.backend, 'me');
  expect((await me.page()).atoms).toEqual(atoms);
  expect(atoms.filter(({ metadata }: any) => metadata.sample !== true)).toEqual([]);
  expect(new Set(atoms.map(({ type }: any) => type))).toEqual(
    new Set(['project', 'task', 'note', 'person', 'contact', 'room', 'message', 'file']),
  );
  const today = new Date(clock.now);
  expect(atoms.map(({ metadata }: any) => metadata.dueDate)).toContainEqual({
    year: 2026,
    month: 3,
    day: today.getDate(),
  });
  expect((await me.page({ shared: true })).atoms).toMatchObject([{ type: 'project', role: 'viewer' }]);
  const [file] = await me.ids({ type: 'file' });
  expect(await (await fetch((await me.ask(`GET /files/${file}`)).body.url)).text()).toContain('old,new');
});

test('removing it keeps what the user wrote, and it can be added again', async () => {
  const { server, me } = await openWorkspace();
  addSample(server.backend, 'me');
  const tasks = (await me.page({ type: 'task' })).atoms;
  const [rewritten, ticked] = tasks.filter(({ parent }: any) => parent);
  await me.push(
    { id: rewritten.id, type: 'task', set: { name: 'My own words' } },
    { id: ticked.id, type: 'task', set: { status: 'done' } },
    note('mine', { parent: ticked.id }),
  );
  removeSample(server.backend);
  expect(hasSample(server.backend)).toBe(false);
  expect((await me.ids()).sort()).toEqual(['mine', rewritten.id]);
  expect(server.atom(rewritten.id)?.metadata).not.toHaveProperty('sample');
  expect(await me.ids({ shared: true })).toEqual([]);

  addSample(server.backend, 'me');
  expect(await me.ids({ type: 'task' })).toHaveLength(tasks.length + 1);
});

test("removing it leaves each of the user's items where it can be found, and the feed takes none away", async () => {
  const { server, me } = await openWorkspace();
  addSample(server.backend, 'me');
  const { atoms } = await me.page();
  const [project, room, person, subtask] = ['site', 'room', 'designer', 'rules'].map(
    (name) => atoms.find(({ id }: any) => id.endsWith(`-${name}`)).id,
  );
  const mine = [
    note('under', { parent: subtask }),
    note('deeper', { parent: 'under' }),
    { ...note('member'), join: [project] },
    { id: 'reply', type: 'message', set: { parent: room, content: 'Mine' } },
    { id: 'address', type: 'contact', set: { parent: person, name: 'studio@example.com' } },
  ];
  const since = (await me.push(...mine)).at(-1).cursor;
  removeSample(server.backend);

  const left = (await me.page()).atoms.map(({ id, parent, parents = [], metadata }: any) => [
    id,
    [parent, ...parents, metadata?.sample].filter(Boolean),
  ]);
  expect(Object.fromEntries(left)).toEqual({
    ...{ under: [], deeper: ['under'], member: [] },
    ...{ [room]: [], reply: [room], [person]: [], address: [person] },
  });
  const { changes } = (await me.ask(`GET /sync?since=${since}`)).body;
  expect(changes.filter(({ gone }: any) => mine.some(({ id }) => id === gone))).toEqual([]);
});
