import { generateEdits } from '../support/corpus.ts';
import { expect, OFTEN, test } from '../support/replica-lab/fixture.ts';
import { isOwnListing, nameOf, notes, rename } from '../support/replica-lab/shorthands.ts';

test('a long catch-up is paged, and compaction frees what it replaced', async ({ rig }) => {
  const atoms = notes(600);
  rig.server.seed(atoms);
  await rig.start();
  await rig.untilLive();
  await rig.kill();
  rig.server.write(generateEdits(atoms, 1500));
  await rig.start();
  await rig.untilLive();
  await expect.poll(async () => (await rig.storedText()).match(/"id"/g).length, OFTEN).toBeLessThan(1200);
  await rig.kill();
  await rig.start();
  const held = (await rig.list()).atoms;
  expect(held).toHaveLength(600);
  expect(held).toEqual(held.map(({ id }) => ({ ...rig.server.atom(id), role: 'owner' })));
});

test('the drafts of a text that is saved again and again do not pile up on disk', async ({ rig }) => {
  rig.server.seed(notes(100));
  await rig.start();
  await rig.untilLive();
  for (let draft = 1; draft <= 5; draft++) {
    rig.server.write([rename('essay', `Draft ${draft}`)]);
    await rig.untilLive();
  }
  await expect.poll(async () => (await rig.storedText()).match(/Draft \d/g), OFTEN).toEqual(['Draft 5']);
  await rig.kill();
  await rig.start();
  expect([await nameOf(rig, 'essay'), (await rig.list()).total]).toEqual(['Draft 5', 101]);
});

const DAMAGE = {
  'lost records': (database) => database.transaction('segments', 'readwrite').objectStore('segments').clear(),
  'a lost log': (database) => database.transaction('log', 'readwrite').objectStore('log').clear(),
  'a garbled log': (database) => database.transaction('log', 'readwrite').objectStore('log').put({ block: 1 }, 0),
  'a garbled head': (database) => database.transaction('head', 'readwrite').objectStore('head').put('?', 0),
};
for (const [damage, inflict] of Object.entries(DAMAGE)) {
  test(`a store with ${damage} is rebuilt`, async ({ rig }) => {
    rig.server.write([rename('note', 'Rebuilt')]);
    await rig.start();
    await rig.untilLive();
    await rig.kill();
    await rig.withDatabase(inflict);
    await rig.start();
    await expect.poll(() => nameOf(rig, 'note'), OFTEN).toBe('Rebuilt');
    await expect.poll(async () => (await rig.search('rebuilt')).length, OFTEN).toBe(1);
  });
}

test('a store that is wiped while in use is rebuilt', async ({ rig }) => {
  rig.server.write([rename('note', 'Rebuilt')]);
  await rig.start();
  await rig.untilLive();
  const before = rig.proxy.seen(isOwnListing).length;
  await rig.page.evaluate((name) => void indexedDB.deleteDatabase(name), rig.name);
  await expect.poll(() => rig.proxy.seen(isOwnListing).length, OFTEN).toBeGreaterThan(before);
  await rig.until({ state: 'live', atoms: 1 });
  expect(await rig.storedText()).toContain('Rebuilt');
});

test('a full disk is named, destroys nothing, and syncing goes on when there is room', async ({ rig }) => {
  rig.server.write([rename('kept', 'Kept')]);
  await rig.start();
  await rig.untilLive();
  // DevTools' quota override has no effect on this origin, so the error is raised by hand.
  const worker = rig.page.workers().findLast((each) => each.url().includes('engine'));
  await worker.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    globalThis.makeRoom = () => Object.assign(IDBObjectStore.prototype, { put }) && undefined;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('No space left', 'QuotaExceededError');
    };
  });
  rig.server.write([rename('later', 'Later')]);
  await rig.until({ state: 'offline', atoms: 1, problem: expect.stringContaining('The disk is full') });
  expect(await nameOf(rig, 'kept')).toBe('Kept');
  await worker.evaluate(() => globalThis.makeRoom());
  await rig.until({ state: 'live', atoms: 2 });
});
