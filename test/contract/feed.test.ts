import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { discardOld } from '#electron/local/worklyn/retention.ts';
import { checkSchema } from './openapi.ts';
import { DAY, note, openWorkspace, type Stream, task } from './workspace.ts';

function summary({ changes }: any): string[] {
  return changes.map(({ atom, gone }: any) =>
    gone ? `${gone} gone` : `${atom.id} ${atom.deleted ? 'deleted' : atom.role}`,
  );
}

function changeIds({ events }: Stream): string[] {
  return events.filter(({ name }) => name === 'change').map(({ id }) => id);
}

test('a page holds at most 200 changes, and names an atom once, as it is now', async () => {
  const { me, server } = await openWorkspace();
  server.write([
    note('a', { name: 'First' }),
    note('a', { name: 'Second' }),
    ...range(199).map((index) => note(`n${index}`)),
    note('a', { name: 'Last' }),
  ]);
  const first = await me.pull(0);
  expect([first.changes.length, first.cursor, first.more]).toEqual([199, 200, true]);
  expect(first.changes[0]).toMatchObject({ cursor: 2, atom: { id: 'a', name: 'Last' } });
  expect(await me.pull(200)).toMatchObject({ changes: [{ cursor: 201 }, { cursor: 202 }], cursor: 202, more: false });
  expect(await me.pull(202)).toEqual({ changes: [], cursor: 202, more: false });
});

test('a cursor past the head, or older than 30 days, is answered reload with the head', async () => {
  const { me, server, clock } = await openWorkspace();
  const reload = { changes: [], cursor: 2, more: false, reload: true };
  await me.push(note('old'));
  clock.now += 30 * DAY;
  await me.push(note('new'));
  for (const since of [3, 1e20]) expect(await me.pull(since)).toEqual(reload);
  expect(summary(await me.pull(0))).toEqual(['old owner', 'new owner']);
  clock.now += 1;
  for (const step of [() => undefined, () => discardOld(server.backend)]) {
    step();
    expect(await me.pull(0)).toEqual(reload);
    expect(summary(await me.pull(1))).toEqual(['new owner']);
  }
  for (const query of ['since=-1', 'since=x', 'since=1.5', 'device=']) {
    expect(await me.refusal(`GET /sync?${query}`)).toBe('400 invalid');
  }
});

test("a device's own writes are left out, but never that an atom is gone", async () => {
  const { me, other, server } = await openWorkspace();
  await me.push(task('root'), note('child', { parent: 'root' }));
  server.share('root', 'other', 'editor');
  const since = server.head('other');
  const patches = [task('root', { name: 'x' }), note('child', {}, { unset: ['parent'] })].map((edit) => ({
    ...edit,
    opId: edit.id,
  }));
  await other.ask('POST /sync', { device: 'laptop', patches });
  const own = await other.pull(since, 'laptop');
  expect([summary(own), own.cursor]).toEqual([['child gone'], since + 2]);
  expect(summary(await other.pull(since, 'phone'))).toEqual(['root editor', 'child gone']);
  expect(summary(await me.pull(2, 'laptop'))).toEqual(['root owner', 'child owner']);
});

test.each([
  ['every-atom', (root: string, leaf: string) => [`root ${root}`, `leaf ${leaf}`]],
  ['roots', (root: string) => [`root ${root}`]],
] as const)('the %s feed tells of sharing, roles, deleting and revoking', async (feed, told) => {
  const { me, other, server } = await openWorkspace({ feed });
  await me.push(task('root'), note('leaf', { parent: 'root' }));
  const after = async (step: () => unknown): Promise<string[]> => {
    const since = server.head('other');
    await step();
    return summary(await other.pull(since));
  };
  expect(await after(() => server.share('root', 'other'))).toEqual(told('viewer', 'viewer'));
  expect(await after(() => server.share('root', 'other', 'editor'))).toEqual(told('editor', 'editor'));
  expect(await after(() => me.push(task('root', { deleted: true })))).toEqual(told('deleted', 'gone'));
  expect(await after(() => me.push(task('root', { deleted: false })))).toEqual(told('editor', 'editor'));
  expect(await after(() => server.revoke('root', 'other'))).toEqual(told('gone', 'gone'));
  expect(await after(() => me.push(note('leaf', { name: 'Unseen' })))).toEqual([]);
});

test('the roots feed tells of a loss that has been undone, on a page of its own', async () => {
  const { me, server } = await openWorkspace({ feed: 'roots' });
  server.write([task('root'), task('root', { deleted: true }), task('root', { deleted: false })]);
  expect(await me.pull(0)).toEqual({ changes: [{ cursor: 2, gone: 'root' }], cursor: 2, more: true });
  expect(summary(await me.pull(2))).toEqual(['root owner']);
});

test('the stream sends what is past, a head, and then each change as it is written', async () => {
  const { me, server } = await openWorkspace();
  server.write(range(450).map((index) => note(`n${index}`)));
  const stream = await me.follow('/sync?since=1');
  await expect.poll(() => stream.events.at(-1)).toMatchObject({ name: 'head', data: { head: 450 } });
  await me.push(note('live'));
  await expect.poll(() => changeIds(stream)).toEqual(range(2, 452).map(String));
  for (const { name, data } of stream.events) if (name === 'change') checkSchema('Change', data);

  stream.close();
  await expect.poll(() => server.backend.events.listenerCount('feed:me')).toBe(0);
});

test('Last-Event-ID outranks since, heads go on coming, and a lost cursor ends the stream', async () => {
  const { me } = await openWorkspace({ limits: { streamBeatMs: 20 } });
  await me.push(note('a'), note('b'));
  const resumed = await me.follow('/sync?since=0', { 'last-event-id': '1' });
  await expect.poll(() => resumed.events.filter(({ name }) => name === 'head').length).toBeGreaterThan(2);
  expect(changeIds(resumed)).toEqual(['2']);

  const lost = await me.follow('/sync?since=3');
  expect(await lost.ended).toMatchObject({ ok: true });
  expect(lost.events).toMatchObject([{ name: 'reload', data: {} }]);
});
