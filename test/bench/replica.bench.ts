import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '@playwright/test';
import { createMachine } from '../support/app.ts';
import { generateEdits, generateQueries, seedCorpus } from '../support/corpus.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { buildLab } from '../support/replica-lab/lab.ts';
import { startWorklynServer } from '../support/worklyn-server.ts';
import * as ours from './replica/ours.ts';
import { measureDexie, measureLimit, withPeers } from './replica/peers.ts';
import { timeChanges, timeLaunch } from './replica/screens.ts';
import { reportSize } from './replica/table.ts';

// `REPLICA_SIZES=20000` chooses the sizes; `REPLICA_PEERS=off` leaves the peers out.
const SIZES = (process.env.REPLICA_SIZES ?? '1000,100000,1000000').split(',').map(Number);
/** Above this, the peers, the crawl and the added latency would take most of an hour. */
const LARGEST_FULL_RUN = 100_000;
const LATENCY_MS = 50;
/** The app and plain Dexie take turns this often at a first sync and a catch-up, and the medians are compared. */
const ROUNDS = 3;
const UPKEEP_PASSED_MS = 13_000;
const QUERIES = generateQueries(150);

const results = new Map();

async function measureFirstSyncs(scene, { hasPeers }) {
  const { proxy, size } = scene;
  proxy.setLatency(LATENCY_MS);
  const { app, browsableMs: slowBrowsableMs } = await ours.firstSync(scene, scene.newMachine());
  await app.kill();
  const slowDexie = hasPeers
    ? await withPeers(scene, scene.newMachine(), (lab) => lab.ask('dexieSync', 'peer'))
    : undefined;
  proxy.setLatency(0);
  const rxDb = hasPeers ? await withPeers(scene, scene.newMachine(), (lab) => lab.ask('rxDbSync', 'peer')) : undefined;
  if (rxDb) expect(rxDb.value).toBe(size);
  return { slowBrowsableMs, slowDexieMs: slowDexie?.ms, rxDbMs: rxDb?.ms };
}

async function measureEarlierRounds(scene, { hasPeers }) {
  const rounds = [];
  while (rounds.length < ROUNDS - 1) {
    const { app, browsableMs, paths } = await ours.firstSync(scene, scene.newMachine());
    await app.kill();
    const dexie = hasPeers && (await withPeers(scene, scene.newMachine(), (lab) => lab.ask('dexieSync', 'peer')));
    rounds.push({ ours: browsableMs, peer: dexie?.ms, limit: await measureLimit(scene, paths) });
  }
  return rounds;
}

async function measureCatchUps(scene, app, dexie, changeCount) {
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const since = scene.server.head();
    const { ms, paths } = await ours.catchUp(app, scene, generateEdits(scene.own, changeCount, 10 + rounds.length));
    rounds.push({ ours: ms, peer: (await dexie?.catchUp(since))?.ms, limit: await measureLimit(scene, paths) });
    // The app indexes these changes a little later, which must not fall into either side's next turn.
    await delay(UPKEEP_PASSED_MS);
  }
  return rounds;
}

async function measure(scene) {
  const { server, size, own } = scene;
  const isFull = size <= LARGEST_FULL_RUN;
  const hasPeers = isFull && process.env.REPLICA_PEERS !== 'off';
  const result = isFull ? await measureFirstSyncs(scene, { hasPeers }) : {};
  const earlier = await measureEarlierRounds(scene, { hasPeers });
  const dexie = hasPeers ? await measureDexie(scene, QUERIES) : undefined;

  const machine = scene.newMachine();
  const { app, browsableMs, untilSearchable, untilLive } = await ours.firstSync(scene, machine);
  const { shownId } = await app.state('workspaces');
  Object.assign(
    result,
    { dexie, firstSyncs: [...earlier, { ours: browsableMs, peer: dexie?.dexieMs }] },
    await untilSearchable(),
  );
  if (isFull) {
    Object.assign(result, await untilLive(size + scene.sharedCount));
    result.changeCount = size / 10;
    result.catchUps = await measureCatchUps(scene, app, dexie, result.changeCount);
    result.changes = await timeChanges(app, server, own.filter(({ type }) => type === 'note').slice(0, 40));
  }
  scene.proxy.setOffline(true);
  await ours.showAll(app, 'main li[data-index] a');
  await app.quit();

  result.launches = await ours.launches(scene, machine, scene.newMachine());
  result.lists = await ours.listsAfterRestart(scene, machine);
  await ours.inLab(scene, machine, shownId, async (lab) => {
    result.search = await ours.searches(lab, QUERIES);
    if (!isFull) return;
    // The second meets the thinned records that the first leaves, as all later ones do.
    for (const seed of [2, 3])
      result.compactionMs = await ours.compaction(lab, scene, generateEdits(own, size * 1.7, seed));
  });
  if (dexie)
    expect(result.search.counts.filter(Boolean).length).toBeGreaterThan(
      0.9 * dexie.search.counts.filter(Boolean).length,
    );
  const { app: editing } = await timeLaunch(machine, ours.appOptions(scene));
  result.edits = await ours.editUnderLoad(editing, scene);
  await editing.kill();
  result.heldUpMs = await ours.longestListHoldUp(scene, scene.newMachine());
  return result;
}

for (const size of SIZES) {
  test(`replica of ${size.toLocaleString('en')} atoms`, async () => {
    await using cleanUp = new AsyncDisposableStack();
    const built = cleanUp.adopt(await buildLab(), ({ remove }) => remove());
    const server = cleanUp.adopt(await startWorklynServer(), ({ close }) => close());
    const proxy = cleanUp.adopt(await startFaultProxy(server.url), ({ close }) => close());
    const newMachine = () => cleanUp.adopt(createMachine(), ({ remove }) => remove());
    const sharedCount = Math.min(2000, size / 10);
    const { own } = seedCorpus(server, { own: size, shared: sharedCount });
    results.set(size, await measure({ size, own, sharedCount, server, proxy, newMachine, labFolder: built.folder }));
    reportSize(size, results.get(size), results.get(size / 10));
  });
}
