import { MAX_RESPONSE_BYTES } from '#shared/http/limits.ts';
import { seedCorpus } from '../support/corpus.ts';
import { createRig, expect, OFTEN, test } from '../support/replica-lab/fixture.ts';
import { isOwnListing, nameOf, notes, rename } from '../support/replica-lab/shorthands.ts';
import { startWorklynServer } from '../support/worklyn-server.ts';

const isStream = ({ headers }) => headers.accept === 'text/event-stream';
/** Lets `count` own pages through, and holds the rest until the function that it gives is called. */
function holdOwnPagesAfter(proxy, count) {
  const { promise: until, resolve } = Promise.withResolvers();
  let passed = 0;
  proxy.addRule((request) => (isOwnListing(request) && ++passed > count ? { kind: 'delay', until } : undefined));
  return resolve;
}

test('the first sync is usable from its first page, on four connections at most', async ({ rig }) => {
  seedCorpus(rig.server, { own: 1000, shared: 60 });
  const release = holdOwnPagesAfter(rig.proxy, 2);
  let [open, most] = [0, 0];
  rig.proxy.addRule(({ path }) => {
    if (path !== '/atoms') return undefined;
    most = Math.max(most, ++open);
    const rewrite = (page) => {
      open--;
      return page;
    };
    return { kind: 'rewrite', rewrite };
  });
  await rig.start({ pageSize: 20 });
  await expect.poll(async () => (await rig.list({ limit: 0 })).total, OFTEN).toBeGreaterThanOrEqual(40);
  await rig.until({ state: 'loading', hasOwnAtoms: false });
  rig.proxy.heal();
  const lanes = () => rig.proxy.seen(({ path, status }) => path === '/atoms' && !status).length;
  await expect.poll(lanes, OFTEN).toBe(4);
  release();
  await rig.until({ state: 'live', atoms: 1060 });
  expect(most).toBeLessThanOrEqual(4);
  expect(rig.proxy.seen(isOwnListing).length).toBeLessThan(50 * 1.5);
});

test('killed at 60% of the first sync, it goes on from there and misses no write', async ({ rig }) => {
  const atoms = notes(1000);
  rig.server.seed(atoms);
  holdOwnPagesAfter(rig.proxy, 60);
  await rig.start({ pageSize: 10 });
  await expect.poll(async () => (await rig.storedText()).match(/"id"/g)?.length, OFTEN).toBeGreaterThan(550);
  await rig.kill();
  rig.proxy.heal();
  const edits = atoms.filter((_, at) => at % 50 === 0).map(({ id }) => ({ ...rename(id, 'Meanwhile'), quiet: true }));
  rig.server.write([...edits, { id: atoms[999].id, type: 'note', set: { deleted: true } }, rename('new', 'Meanwhile')]);
  const before = rig.proxy.seen(isOwnListing).length;
  await rig.start({ pageSize: 10 });
  await rig.untilLive();
  const held = (await rig.list()).atoms;
  expect([held.length, held.filter(({ name }) => name === 'Meanwhile').length]).toEqual([1000, 21]);
  expect(rig.proxy.seen(isOwnListing).length - before).toBeLessThan(70);
});

test('an older page neither overwrites a change nor brings back a removed atom', async ({ rig }) => {
  rig.server.write([rename('edited', 'Old'), rename('removed', 'Old')]);
  const { promise: held, resolve } = Promise.withResolvers();
  let answered = 0;
  const rewrite = (page) => {
    answered++;
    return held.then(() => page);
  };
  rig.proxy.inject(isOwnListing, { kind: 'rewrite', rewrite }, 2);
  await rig.start();
  await expect.poll(() => answered, OFTEN).toBe(2);
  rig.server.write([
    { ...rename('edited', 'New'), quiet: true },
    { id: 'removed', type: 'note', set: { deleted: true } },
  ]);
  await rig.until({ cursor: rig.server.head() });
  resolve();
  await rig.untilLive();
  expect((await rig.list()).atoms).toMatchObject([{ id: 'edited', name: 'New' }]);
});

test('when head events stop, it reconnects from the committed cursor', async ({ rig }) => {
  await rig.start({ timings: { idleMs: 500 } });
  await rig.untilLive();
  await expect.poll(() => rig.proxy.openStreams(), OFTEN).toBe(1);
  rig.proxy.silenceStreams();
  rig.server.write([rename('missed', 'Unheard')]);
  await rig.untilLive();
  expect(await nameOf(rig, 'missed')).toBe('Unheard');
  await expect.poll(() => rig.proxy.seen(isStream).at(-1).query.get('since'), OFTEN).toBe(String(rig.server.head()));
});

test('a head event ahead of the cursor is a reason to pull', async ({ rig }) => {
  await rig.start({ timings: { idleMs: 600_000 } });
  await rig.untilLive();
  await expect.poll(() => rig.proxy.openStreams(), OFTEN).toBe(1);
  rig.proxy.silenceStreams();
  rig.server.write([rename('skipped', 'Pulled')]);
  rig.proxy.writeToStreams(`event: head\ndata: {"head":${rig.server.head()}}\n\n`);
  await rig.untilLive();
  expect(await nameOf(rig, 'skipped')).toBe('Pulled');
});

test('after a reload whose third page fails, nothing is pruned and pending edits stay', async ({ rig }) => {
  const atoms = notes(100);
  rig.server.seed(atoms);
  const pending = { revision: 1, edits: [{ key: 'edit', seq: 1, patch: rename(atoms[50].id, 'Unsent') }] };
  await rig.start({ pageSize: 10, pending });
  await rig.untilLive();
  await rig.kill();
  rig.server.write([{ id: atoms[40].id, type: 'note', set: { deleted: true } }]);
  rig.server.forgetFeed();
  let pages = 0;
  rig.proxy.addRule((request) => (isOwnListing(request) && ++pages >= 3 ? { kind: 'status', status: 503 } : undefined));
  await rig.start({ pageSize: 10, pending });
  await expect.poll(() => pages, OFTEN).toBeGreaterThan(10);
  await rig.until({ state: 'offline', atoms: 100 });
  rig.proxy.heal();
  await rig.until({ state: 'live', atoms: 99 });
  expect(await nameOf(rig, atoms[50].id)).toBe('Unsent');
});

test('a reload to a lower cursor is followed', async ({ rig }) => {
  rig.server.write([rename('lost', 'One'), rename('lost', 'Two'), rename('lost', 'Three')]);
  await rig.start();
  await rig.untilLive();
  const restored = await startWorklynServer();
  restored.write([rename('restored', 'From a backup')]);
  rig.proxy.setTarget(restored.url);
  rig.proxy.dropStreams();
  await rig.until({ state: 'live', cursor: 1 });
  expect(await rig.ids()).toEqual(['restored']);
  await restored.close();
});

for (const status of [200, 404, 502]) {
  test(`an HTML page with status ${status} means offline, and prunes nothing`, async ({ rig }) => {
    seedCorpus(rig.server, { own: 20, shared: 20 });
    await rig.start();
    await rig.untilLive();
    rig.proxy.inject('GET /atoms', { kind: 'html', status }, Infinity);
    rig.server.seed([]);
    await rig.until({ state: 'offline', atoms: 40, offlineSince: expect.any(Number) });
    rig.proxy.inject('GET /sync', { kind: 'html', status }, Infinity);
    await rig.kill();
    await rig.start();
    await rig.until({ state: 'offline', atoms: 40, offlineSince: expect.any(Number) });
    rig.proxy.heal();
    await rig.until({ state: 'live', atoms: 40 });
  });
}

test('malformed atoms and events are set aside and counted, and unknown ones are kept', async ({ rig }) => {
  const unknown = { ...notes(1)[0], id: 'unknown', type: 'hologram', role: 'owner', depth: { z: 3 } };
  const rewrite = (page) => ({ ...page, atoms: [{ id: 'broken', type: 7 }, unknown] });
  rig.proxy.inject(isOwnListing, { kind: 'rewrite', rewrite }, Infinity);
  await rig.start();
  await rig.until({ state: 'live', setAside: 1 });
  await expect.poll(() => rig.proxy.openStreams(), OFTEN).toBe(1);
  rig.proxy.writeToStreams('event: change\ndata: {"cursor":\n\nevent: weather\ndata: fine\n\n');
  rig.server.write([rename('after', 'Still flowing')]);
  await rig.until({ state: 'live', setAside: 2, atoms: 2 });
  expect(await rig.ask('getMany', ['unknown'])).toEqual([unknown]);
});

test('what the user opens jumps the crawl’s queue', async ({ rig }) => {
  const tasks = notes(200).map((atom) => ({ ...atom, type: 'task' }));
  rig.server.seed(tasks);
  const isMembers = ({ query }) => query.has('memberOf');
  const release = rig.proxy.hold(isMembers, 4);
  await rig.start();
  await expect.poll(() => rig.proxy.seen(isMembers).length, OFTEN).toBe(4);
  await rig.ask('prioritize', tasks[100].id);
  release();
  await rig.untilLive();
  const crawled = rig.proxy.seen(isMembers).map(({ query }) => query.get('memberOf'));
  expect(crawled.slice(4, 8)).toContain(tasks[100].id);
  expect(crawled).toHaveLength(200);
});

test('new own atoms cost no read, but a restored one has its tree read', async ({ lab }) => {
  let aheadMs = 0;
  const rig = await createRig(lab, { feed: 'roots', now: () => Date.now() + aheadMs });
  await rig.start();
  await rig.untilLive();
  aheadMs = 60_000;
  const before = rig.proxy.seen('GET /atoms').length;
  rig.server.write([rename('root', 'New'), { id: 'child', type: 'note', set: { parent: 'root' } }]);
  await rig.untilLive();
  expect(rig.proxy.seen('GET /atoms')).toHaveLength(before);
  for (const deleted of [true, false]) {
    rig.server.write([{ id: 'root', type: 'note', set: { deleted }, quiet: true }]);
    await rig.until({ state: 'live', cursor: rig.server.head(), atoms: deleted ? 0 : 2 });
  }
  await rig.close();
});

test('an atom over the response limit is set aside, and the rest arrive', async ({ rig }) => {
  rig.server.write(['before', 'huge', 'after'].map((id) => rename(id, id)));
  const rewrite = (page, { query }) => {
    const isWhole = !query.has('fields') && page.atoms.some(({ id }) => id === 'huge');
    return isWhole ? { ...page, padding: ' '.repeat(MAX_RESPONSE_BYTES) } : page;
  };
  rig.proxy.inject(({ query }) => query.get('order') === 'oldest', { kind: 'rewrite', rewrite });
  rig.proxy.inject((request) => isOwnListing(request) && !request.query.has('order'), { kind: 'status', status: 503 });
  await rig.start();
  await expect.poll(rig.status, { timeout: 60_000 }).toMatchObject({ state: 'live', setAside: 1 });
  expect((await rig.ids()).sort()).toEqual(['after', 'before']);
});

test('a listing that only waited while offline does not make a catch-up read trees', async ({ rig }) => {
  rig.server.write([rename('note', 'First')]);
  await rig.start();
  await rig.untilLive();
  rig.proxy.setOffline(true);
  await rig.until({ state: 'offline' });
  await rig.list({ source: { kind: 'shared' } });
  rig.server.write([rename('note', 'Second'), rename('note', 'Third')]);
  rig.proxy.setOffline(false);
  await rig.untilLive();
  expect(await nameOf(rig, 'note')).toBe('Third');
  expect(rig.proxy.seen(({ query }) => query.has('parent'))).toEqual([]);
});
