import { createRandom } from '../support/corpus.ts';
import { expect, OFTEN, test } from '../support/replica-lab/fixture.ts';
import { isOwnListing, rename } from '../support/replica-lab/shorthands.ts';
import { startBackupOf } from '../support/server-backup.ts';

const remove = (id) => ({ id, type: 'note', set: { deleted: true } });
const namesOf = (atoms) => Object.fromEntries(atoms.map(({ id, name }) => [id, name]));
const heldBy = async (rig) => namesOf((await rig.list()).atoms);
const lostBy = async (rig) => namesOf((await rig.lost()).map(({ atom }) => atom));
const heldOn = async ({ account }) => namesOf((await (await account.transport('/atoms?limit=200')).json()).atoms);

/** Syncs a server that was backed up between `before` and `after`, stops the replica, and gives the backup. */
async function syncPastBackup(rig, after, before = [rename('old', 'Backed up'), rename('edited', 'Backed up')]) {
  rig.server.write(before);
  const backup = await startBackupOf(rig.server);
  await rig.start();
  await rig.untilLive();
  rig.server.write(after);
  await rig.untilLive();
  await rig.kill();
  return backup;
}

async function expectConverged(rig, server, options = {}) {
  rig.proxy.setTarget(server.url);
  await rig.start(options);
  await expect.poll(() => heldBy(rig), OFTEN).toEqual(await heldOn(server));
  await rig.until({ state: 'live', cursor: server.head(), isRereading: false });
}

const LATER = [rename('edited', 'Later'), rename('new', 'Later')];
const AFTER_RESTORE = {
  'behind ours': [],
  'equal to ours': [rename('x', 'X'), rename('y', 'Y')],
  'past ours': [rename('x', 'X'), rename('y', 'Y'), rename('z', 'Z')],
  'past ours, by writes that one page names once': [1, 2, 3, 4].map((count) => rename('x', `X${count}`)),
};
for (const [where, writes] of Object.entries(AFTER_RESTORE)) {
  test(`a restored server whose cursor is ${where} is noticed, and what it lost is kept`, async ({ rig }) => {
    await using backup = await syncPastBackup(rig, LATER);
    backup.write(writes);
    await expectConverged(rig, backup);
    expect(await lostBy(rig)).toEqual({ edited: 'Later', new: 'Later' });
    expect((await rig.lost()).map(({ onServer }) => onServer?.name).sort()).toEqual(['Backed up', undefined]);
  });
}

test('a restore is noticed by a replica that has only ever listed', async ({ rig }) => {
  rig.server.write([rename('old', 'Backed up')]);
  await using backup = await startBackupOf(rig.server);
  rig.server.write([rename('new', 'Later')]);
  await rig.start();
  await rig.untilLive();
  await rig.kill();
  backup.write([rename('x', 'X'), rename('y', 'Y')]);
  await expectConverged(rig, backup);
  expect(await lostBy(rig)).toEqual({ new: 'Later' });
});

test('a lost version is kept when the same item was edited after the restore, and an older one is not', async ({
  rig,
}) => {
  const before = [rename('old', 'Backed up'), rename('edited', 'Backed up'), rename('last', 'Backed up')];
  await using backup = await syncPastBackup(rig, [rename('edited', 'Later')], before);
  backup.write([rename('edited', 'Elsewhere'), rename('old', 'Elsewhere')]);
  await expectConverged(rig, backup);
  expect(await lostBy(rig)).toEqual({ edited: 'Later' });
});

test('a reload after a long absence presents nothing as lost, and wipes what was deleted', async ({ rig }) => {
  await using _unused = await syncPastBackup(rig, LATER);
  rig.server.write([remove('new'), remove('old'), rename('edited', 'Elsewhere')]);
  rig.server.forgetFeed();
  await expectConverged(rig, rig.server);
  expect(await rig.lost()).toEqual([]);
  expect(await rig.storedText()).not.toMatch(/"id":"(new|old)"/);
});

test('a restore during a long absence shows in an older version, and later deletes are not lost items', async ({
  rig,
}) => {
  const before = ['deleted', 'old', 'edited'].map((id) => rename(id, 'Backed up'));
  await using backup = await syncPastBackup(rig, LATER, before);
  backup.write([remove('deleted'), rename('x', 'X'), rename('y', 'Y')]);
  backup.forgetFeed();
  await expectConverged(rig, backup);
  expect(await lostBy(rig)).toEqual({ edited: 'Later', new: 'Later' });
});

test('nothing is pruned until what was lost is on disk, across a kill too', async ({ rig }) => {
  await using backup = await syncPastBackup(rig, LATER);
  await rig.page.evaluate(() => void Object.assign(globalThis.lab, { isDiskFull: true }));
  rig.proxy.setTarget(backup.url);
  await rig.start();
  await rig.until({ state: 'offline', problem: expect.stringContaining('the disk is full'), cursor: backup.head() });
  expect(await rig.ids()).toContain('new');
  await rig.kill();
  await rig.page.evaluate(() => void Object.assign(globalThis.lab, { isDiskFull: false }));
  await expectConverged(rig, backup);
  expect(await lostBy(rig)).toEqual({ edited: 'Later', new: 'Later' });
});

test('an edit that the server confirmed and then lost is kept, though the feed never brought it', async ({ rig }) => {
  await using backup = await syncPastBackup(rig, [rename('new', 'Later')]);
  const edits = [
    { key: 'one', seq: 1, patch: rename('edited', 'Confirmed'), applied: 4 },
    { key: 'two', seq: 2, patch: rename('made', 'Confirmed'), isNew: true, applied: 5 },
  ];
  await expectConverged(rig, backup, { pending: { revision: 1, edits } });
  expect(await lostBy(rig)).toEqual({ edited: 'Confirmed', made: 'Confirmed', new: 'Later' });
});

for (const seed of [1, 2, 3, 4]) {
  test(`history ${seed}: reconnecting never reads again, and a restore loses no version`, async ({ rig }) => {
    const random = createRandom(seed);
    const writes = (most) =>
      Array.from({ length: 1 + Math.floor(random() * most) }, () =>
        rename(`n${Math.floor(random() * 12)}`, `${random()}`),
      );
    await using backup = await syncPastBackup(rig, writes(8), writes(12));
    const listings = rig.proxy.seen(isOwnListing).length;
    for (let round = 0; round < 3; round++) {
      rig.server.write([...writes(4), remove(`n${round}`), rename('latest', `${round}`)]);
      await expectConverged(rig, rig.server);
      await rig.kill();
    }
    expect(rig.proxy.seen(isOwnListing)).toHaveLength(listings);

    const [ours, backedUp] = [await heldOn(rig.server), await heldOn(backup)];
    backup.write(writes(60));
    await expectConverged(rig, backup);
    expect(await lostBy(rig)).toMatchObject(
      Object.fromEntries(Object.entries(ours).filter(([id, name]) => backedUp[id] !== name)),
    );
  });
}
