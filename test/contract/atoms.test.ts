import { range } from 'es-toolkit';
import { expect, test, vi } from 'vitest';
import type { Query } from '#shared/http/transport.ts';
import { type Caller, DAY, note, openWorkspace, task } from './workspace.ts';

async function pages(caller: Caller, query: Query): Promise<string[][]> {
  const found: string[][] = [];
  for (let page: any; page?.more !== false; found.push(page.atoms.map(({ id }: any) => id))) {
    page = await caller.page({ ...query, before: page?.before, after: page?.after });
  }
  return found;
}

test('each listing has its own order, in both directions', async () => {
  const { me, other, server } = await openWorkspace();
  const inBox = (id: string, created: string) =>
    note(id, { parent: 'box', created, src: `src-${id}` }, { join: ['box'] });
  await me.push(
    task('box'),
    inBox('b', '2020-01-03T00:00:00Z'),
    inBox('c', '2020-01-01T00:00:00Z'),
    inBox('a', '2020-01-02T02:00:00+02:00'),
  );
  for (const id of ['c', 'b', 'a']) server.share(id, 'other');
  const listings: [Caller, Query, string[]][] = [
    [me, {}, ['box', 'b', 'c', 'a']],
    [me, { type: 'note' }, ['b', 'c', 'a']],
    [me, { parent: 'box' }, ['c', 'a', 'b']],
    [me, { memberOf: 'box' }, ['a', 'b', 'c']],
    [me, { src: 'src-b' }, ['b']],
    [me, { id: 'a', src: 'src-b' }, ['a']],
    [other, { shared: true }, ['c', 'b', 'a']],
    [other, { id: 'a' }, ['a']],
  ];
  for (const [caller, query, oldestFirst] of listings) {
    const oneByOne = oldestFirst.map((id) => [id]);
    expect(await pages(caller, { ...query, limit: 1, order: 'oldest' })).toEqual(oneByOne);
    expect(await pages(caller, { ...query, limit: 1 })).toEqual(oneByOne.toReversed());
  }
  for (const query of [{}, { src: 'src-b' }, { id: 'box' }]) expect(await other.ids(query)).toEqual([]);
});

test('atoms of one instant are each listed once, 50 to a page by default', async () => {
  const { me, server } = await openWorkspace();
  const time = '2020-01-01T00:00:00.000Z';
  server.seed(range(120).map((index) => ({ id: `n${index}`, type: 'note', created: time, updated: time })));
  for (const query of [{}, { order: 'oldest' }, { order: 'oldest', updatedSince: time }, { updatedSince: time }]) {
    const found = await pages(me, query);
    expect(found.map(({ length }) => length)).toEqual([50, 50, 20]);
    expect(new Set(found.flat()).size).toBe(120);
  }
});

test('the last oldest-first page, even an empty one, leads to what came since', async () => {
  const { me } = await openWorkspace();
  const empty = await me.page({ order: 'oldest' });
  await me.push(note('a'), note('b'));
  const last = await me.page({ order: 'oldest', after: empty.after });
  expect(last).toMatchObject({ atoms: [{ id: 'a' }, { id: 'b' }], more: false });
  expect(await me.page({ order: 'oldest', after: last.after })).toEqual({ atoms: [], after: last.after, more: false });
  await me.push(note('a', { name: 'Edited' }));
  expect(await me.ids({ order: 'oldest', after: last.after })).toEqual(['a']);
  expect(await me.page()).not.toHaveProperty('before');
});

test('a page keeps what fits of the rows that it read, so it can be empty with more to come', async () => {
  const { me, clock } = await openWorkspace();
  await me.push(
    task('box'),
    task('t', { parent: 'box' }),
    note('n1', { parent: 'box' }),
    note('n2', { parent: 'box' }),
  );
  clock.now += DAY;
  await me.push(task('t', { name: 'Edited' }));
  const updatedSince = new Date(clock.now).toISOString();
  expect(await pages(me, { parent: 'box', type: 'task', limit: 2 })).toEqual([[], ['t']]);
  expect(await pages(me, { parent: 'box', updatedSince, limit: 2 })).toEqual([[], ['t']]);
  expect(await pages(me, { type: 'task', limit: 2 })).toEqual([['t', 'box']]);
  for (const order of ['newest', 'oldest']) expect(await pages(me, { updatedSince, order, limit: 1 })).toEqual([['t']]);
  await me.push(note('n2', { deleted: true }));
  expect(await pages(me, { type: 'note', limit: 1 })).toEqual([[], ['n1']]);
});

test('a page of large atoms ends early, and the rest follow', async () => {
  const { me } = await openWorkspace({ limits: { pageCharacters: 1500 } });
  await me.push(...['a', 'b', 'c'].map((id) => note(id, { content: 'x'.repeat(1000) })));
  expect(await pages(me, {})).toEqual([['c', 'b'], ['a']]);
  expect(await me.pull(0)).toMatchObject({ cursor: 2, more: true });
});

test('a cursor works only on its own listing and order, and bad parameters are invalid', async () => {
  const { me } = await openWorkspace();
  await me.push(note('a'), note('b'));
  const { before } = await me.page({ limit: 1 });
  const misused = ['type=note&before', 'parent=a&before', 'order=oldest&after', 'order=oldest&before', 'after'];
  const queries = [
    ...misused.map((query) => `${query}=${before}`),
    ...['before=x', 'limit=0', 'limit=201', 'limit=1.5', 'type=unheard_of', 'shared=false', 'order=random'],
    ...['updatedSince=yesterday', 'fields=colour', `fields=${range(21).map((index) => `metadata.k${index}`)}`],
  ];
  for (const query of queries) expect(await me.refusal(`GET /atoms?${query}`), query).toBe('400 invalid');
});

test('fields keeps what was asked for, and what always comes', async () => {
  const { me } = await openWorkspace();
  const [{ atom }] = await me.push(note('a', { name: 'N', content: 'C', 'metadata.x': 1, 'metadata.y': 2 }));
  const always = { id: 'a', type: 'note', created: atom.created, updated: atom.updated, role: 'owner' };
  expect((await me.page({ fields: 'name, status,metadata.x' })).atoms).toEqual([
    { ...always, name: 'N', metadata: { x: 1 } },
  ]);
  expect((await me.ask('GET /atoms/a?fields=metadata.z')).body).toEqual(always);
});

test('one atom is notFound in the same words, whatever the reason', async () => {
  const { me, other, clock } = await openWorkspace();
  await other.push(note('theirs'));
  const expiresAt = new Date(clock.now + DAY).toISOString();
  await me.push(
    task('binned'),
    note('inside', { parent: 'binned' }),
    task('binned', { deleted: true }),
    note('brief', { expiresAt }),
  );
  expect(await me.ids()).toEqual(['brief']);
  clock.now += DAY;
  expect(await me.ids()).toEqual([]);
  const { body } = await me.ask('GET /atoms/missing');
  for (const id of ['theirs', 'binned', 'inside', 'brief']) {
    expect(await me.ask(`GET /atoms/${id}`)).toMatchObject({ status: 404, body });
  }
});

test('the ETag follows updated and the role', async () => {
  const { me, other, server } = await openWorkspace();
  const path = `GET /atoms/${encodeURIComponent('a/b %?')}`;
  await me.push(note('a/b %?'));
  server.share('a/b %?', 'other');
  for (const change of [
    () => me.push(note('a/b %?', { name: 'x' })),
    () => server.share('a/b %?', 'other', 'editor'),
  ]) {
    const etag = (await other.ask(path)).headers.get('etag') ?? '';
    const unchanged = await other.ask(path, undefined, { 'if-none-match': etag });
    expect([unchanged.status, unchanged.body, unchanged.headers.get('etag')]).toEqual([304, '', etag]);
    await change();
    expect((await other.ask(path, undefined, { 'if-none-match': etag })).status).toBe(200);
  }
});

test('a listing says nothing of atoms that the caller may not read', async () => {
  const { me, other } = await openWorkspace();
  await me.push(task('box'), ...['a', 'b'].map((id) => note(id, { parent: 'box' }, { join: ['box'] })));
  for (const query of [{ parent: 'box' }, { memberOf: 'box' }]) {
    expect(await other.page({ ...query, limit: 1 })).toEqual({ atoms: [], more: false });
  }
});

test('every listing seeks to its cursor in an index, so a page costs the same however many atoms there are', async () => {
  const { me, other, server } = await openWorkspace();
  await me.push(task('box'), ...['a', 'b'].map((id) => note(id, { parent: 'box' }, { join: ['box'] })));
  for (const id of ['a', 'b']) server.share(id, 'other');
  const { database } = server.backend;
  const iterate = vi.spyOn(database, 'iterate');
  const updatedSince = '2020-01-01T00:00:00Z';
  for (const order of ['newest', 'oldest']) {
    for (const query of [
      {},
      { type: 'note' },
      { updatedSince },
      { parent: 'box' },
      { memberOf: 'box' },
      { shared: true },
    ]) {
      await pages('shared' in query ? other : me, { ...query, order, limit: 1 });
      const [sql = '', ...values] = iterate.mock.lastCall ?? [];
      const plan = database.all<{ detail: string }>(`EXPLAIN QUERY PLAN ${sql}`, ...values).map(({ detail }) => detail);
      expect(plan[0]).toMatch(/^SEARCH .*[<>]/);
      expect(plan.join()).not.toMatch(/SCAN|TEMP B-TREE/);
    }
  }
});
