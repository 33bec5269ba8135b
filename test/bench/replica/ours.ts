import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { storageNameOf } from '#renderer/replica/names.ts';
import { worklynEnv } from '../../support/app.ts';
import { launchLab } from '../../support/replica-lab/lab.ts';
import { spawnAppWithPage, spawnEmptyWindow } from '../processes.ts';
import { measureSearch, megabytesOnDisk, whenStatus } from './measure.ts';
import { addPaintClock, timeEdits, timeLaunch, timeListOpenings, watchLongTasks } from './screens.ts';

const PENDING_EDITS = 5000;
const LAUNCHES = 7;
const SETTLE_MS = 3000;

export const appOptions = ({ proxy, server }) => ({ env: worklynEnv(proxy.url, server.account) });
export const untilReplica = (app, wanted) => whenStatus(async () => (await app.status()).replica, wanted);
const isCrawl = ({ query }) => ['parent', 'memberOf', 'id'].some((name) => query.has(name));

const isStream = ({ headers }) => headers.accept === 'text/event-stream';
const pathsOf = (requests) =>
  requests.flatMap((request) =>
    /^\/(atoms|sync)$/.test(request.path) && !isStream(request) ? `${request.path}?${request.query}` : [],
  );

export async function showAll({ page, go }, selector = 'main h1') {
  await addPaintClock(page);
  await page.evaluate(() => painted(() => document.querySelector('main h1')));
  await go('/list/all');
  const isShown = (also) =>
    painted(() => document.querySelector('main h1')?.textContent === 'All' && document.querySelector(also));
  await page.evaluate(isShown, selector);
}

/** The real app, with the list of all atoms on screen. The clock starts with its first request for the feed. */
export async function firstSync(scene, machine) {
  const { proxy, size } = scene;
  const { promise: until, resolve } = Promise.withResolvers();
  const release = proxy.inject('GET /sync', { kind: 'delay', until });
  const app = await spawnAppWithPage(machine, appOptions(scene));
  await showAll(app);
  const longTasks = await watchLongTasks(app.page);
  proxy.requests.length = 0;
  release();
  resolve();
  const start = performance.now();
  const browsableAt = await untilReplica(app, { hasOwnAtoms: true });
  expect((await app.status()).replica.atoms).toBeGreaterThanOrEqual(size);
  return {
    app,
    browsableMs: browsableAt - start,
    paths: pathsOf(proxy.seen((request) => !isCrawl(request))),
    async untilSearchable() {
      const searchableMs = (await untilReplica(app, { isSearchable: true })) - start;
      const folders = ['IndexedDB', 'File System'].map((name) => join(machine.profile, 'chromium', name));
      return { searchableMs, megabytes: megabytesOnDisk(...folders), longTasks: await longTasks() };
    },
    async untilLive(atoms) {
      const crawlMs = (await untilReplica(app, { state: 'live', atoms })) - browsableAt;
      return { crawlMs, crawlRequests: proxy.seen(isCrawl).length };
    },
  };
}

/** The app opens the stream once the last page is on disk, so its clock needs no polling, as Dexie's needs none. */
export async function catchUp(app, { proxy, server }, edits) {
  proxy.setOffline(true);
  await untilReplica(app, { state: 'offline' });
  server.write(edits);
  // Dexie goes second, and so never meets the server while that still tidies up after these writes.
  await delay(SETTLE_MS);
  proxy.requests.length = 0;
  const { promise: streamOpened, resolve } = Promise.withResolvers();
  const stopWatching = proxy.addRule(
    (request) => void (request.path === '/sync' && isStream(request) && resolve(request)),
  );
  proxy.setOffline(false);
  const { at, query } = await streamOpened.finally(stopWatching);
  expect(Number(query.get('since'))).toBe(server.head());
  return { ms: at - proxy.seen('GET /sync')[0].at, paths: pathsOf(proxy.requests) };
}

export async function editUnderLoad(app, { proxy, own }) {
  proxy.setOffline(true);
  const { shownId: workspaceId } = await app.state('workspaces');
  const edits = own
    .slice(0, PENDING_EDITS)
    .map((atom) => ({ key: randomUUID(), patch: { ...atom, set: { 'metadata.seen': true } } }));
  expect(await app.call('outbox.queue', { workspaceId, edits })).toMatchObject({ ok: true });
  return timeEdits(app, 25);
}

/** In turns, so that both meet the same machine. */
export async function launches(scene, machine, emptyMachine) {
  scene.proxy.setOffline(true);
  const samples = { afterQuit: [], afterCrash: [], answered: [], empty: [] };
  for (let turn = 0; turn < LAUNCHES; turn++) {
    const empty = await spawnEmptyWindow(emptyMachine);
    samples.empty.push(empty.paintedMs);
    await empty.quit();
    for (const [kind, ending] of [
      ['afterQuit', 'kill'],
      ['afterCrash', 'quit'],
    ]) {
      const { app, ms } = await timeLaunch(machine, appOptions(scene));
      samples[kind].push(ms);
      await untilReplica(app, { state: 'offline' });
      samples.answered.push(performance.now() - app.startedAt);
      await app[ending]();
      // A killed app's other processes take a moment to follow it.
      await delay(500);
    }
  }
  scene.proxy.setOffline(false);
  return samples;
}

export async function listsAfterRestart(scene, machine) {
  scene.proxy.setOffline(true);
  const { app } = await timeLaunch(machine, appOptions(scene));
  await untilReplica(app, { state: 'offline' });
  const first = await timeListOpenings(app, 1);
  await delay(SETTLE_MS);
  const samples = { first, later: await timeListOpenings(app, 10) };
  await app.quit();
  scene.proxy.setOffline(false);
  return samples;
}

/** The engine alone, on the profile that the app made. */
export async function inLab({ labFolder, server }, machine, workspaceId, work) {
  const lab = await launchLab(labFolder, machine);
  const name = storageNameOf(workspaceId);
  const start = () => lab.startEngine({ name, userId: server.account.userId, timings: { upkeepMs: 1e9 } });
  return work({ ...lab, name, start }).finally(lab.close);
}

/**
 * Asks the engine for a list again and again, from the start of a first sync until a little after the search index is
 * made and the log rewritten. Gives the longest that one took.
 */
export async function longestListHoldUp({ labFolder, server }, machine) {
  const lab = await launchLab(labFolder, machine);
  await lab.connect('held-up', server.url, server.account);
  await lab.startEngine({ name: 'held-up', userId: server.account.userId });
  const longest = lab.page.evaluate(async (pauseMs) => {
    const { lab } = globalThis;
    await lab.subject.getMany([]);
    let longest = 0;
    for (let until = Infinity; performance.now() < until; await new Promise((resolve) => setTimeout(resolve, 100))) {
      const start = performance.now();
      await lab.subject.list({ source: { kind: 'all' }, types: ['note'], limit: 40 });
      longest = Math.max(longest, performance.now() - start);
      if (lab.status?.isSearchable) until = Math.min(until, start + pauseMs);
    }
    return longest;
  }, 5 * SETTLE_MS);
  return longest.finally(lab.close);
}

export async function searches(lab, queries) {
  await lab.start();
  await expect
    .poll(async () => (await lab.ask('search', { text: 'a', limit: 1 })).isComplete, { timeout: 0 })
    .toBe(true);
  await lab.kill();
  await lab.start();
  await lab.ask('getMany', []);
  return measureSearch(lab, 'prepareSearch', queries);
}

/** `edits` must be enough to call for a compaction. Gives its time for each replaced version that it frees. */
export async function compaction(lab, { server }, edits) {
  await lab.kill();
  server.write(edits);
  await lab.connect(lab.name, server.url, server.account);
  await lab.start();
  await whenStatus(lab.status, { state: 'live', cursor: server.head() });
  await lab.kill();
  const { ms, freed } = await lab.page.evaluate(
    async (name) => (await globalThis.lab.storeSteps()).compact(name),
    lab.name,
  );
  expect(freed).toBeGreaterThan(edits.length / 2);
  return ms / freed;
}
