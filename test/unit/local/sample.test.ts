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
