import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { listDevices, startErrand, stopErrand } from '#shared/worklyn/errand-client.ts';
import { followWork } from '#shared/worklyn/errand-events.ts';
import { expect, test, worklynEnv } from '../support/app.ts';
import { installFakeAgent, isAlive } from '../support/fake-agent.ts';
import { median, percentile, report } from './report.ts';

const SPAWNS = 200;
const ROUNDS = 50;
const ENTRIES = 10_000;

/** Comparable between processes. */
const now = () => performance.timeOrigin + performance.now();

async function whenTrue(condition) {
  while (!condition()) await sleep(2);
}

async function collect(count, measure) {
  const samples = [];
  for (let round = 0; round < count; round++) samples.push(await measure(round));
  return samples;
}

async function timed(work) {
  const begun = now();
  await work();
  return now() - begun;
}

test('errands', async ({ server, launch, machine }) => {
  server.backend.limits.listingKeptMs = 0;
  const { transport, userId } = server.account;
  const agent = installFakeAgent(machine.agentPath);
  const bare = installFakeAgent(join(machine.folder, 'bare'));
  const folder = join(machine.home, 'work');
  const large = join(machine.home, 'large');
  mkdirSync(folder);
  for (let entry = 0; entry < ENTRIES; entry++) mkdirSync(join(large, randomUUID()), { recursive: true });
  const app = await launch({ args: ['--hidden'], env: worklynEnv(server.url, server.account) });
  await expect.poll(async () => ((await listDevices(transport)) as any).value[0]?.agents[0].installed).toBe(true);
  await app.call('computer.findAgents');
  const device = (await app.status()).device.id;

  // A second reader of the work stream tells when each event leaves the server.
  const eventAt = { run: 0, browse: 0, stop: 0 };
  const watching = new AbortController();
  void followWork(transport, device, {
    signal: watching.signal,
    idleMs: 60_000,
    onEvent: ({ type }) => Object.assign(eventAt, { [type]: now() }),
  });
  const heardAt = { directories: 0, devices: 0, work: 0 };
  subscribe('http.server.request.start', ({ request }: any) => {
    const note = () => Object.assign(heardAt, { [request.url.split('/')[2]]: now() });
    if (request.method === 'PUT') request.once('end', note);
    else if (request.url.startsWith('/errand/work/')) note();
  });
  // The program is running when `spawn` returns. Its event comes later, behind the journal's flush.
  await app.electron.evaluate(() => {
    const { prototype }: any = process.getBuiltinModule('child_process').ChildProcess;
    const original = prototype.spawn;
    prototype.spawn = function (options) {
      const result = original.call(this, options);
      globalThis.spawnedAt = performance.timeOrigin + performance.now();
      return result;
    };
  });
  const ask = async (prompt) =>
    ((await startErrand(transport, { prompt, where: 'local', device, folder })) as any).value.id;
  const reaches = (id, status) =>
    expect.poll(() => findRun(server.backend, userId, id).status, { intervals: [100] }).toBe(status);
  function spawnBare(prompt) {
    const child = spawn(join(bare.folder, 'claude'), { cwd: folder, env: {}, stdio: ['pipe', 'ignore', 'ignore'] });
    child.stdin.end(prompt);
    return child;
  }

  const spawns = await collect(SPAWNS, async () => {
    await reaches(await ask('do:say Done'), 'done');
    const ours = (await app.electron.evaluate(() => globalThis.spawnedAt)) - eventAt.run;
    const begun = now();
    const child = spawnBare('do:say Done');
    const peer = now() - begun;
    await once(child, 'exit');
    return { ours, peer };
  });

  const listings = await collect(ROUNDS, async () => {
    const peer = await timed(() => readdir(large, { withFileTypes: true }));
    let text = '';
    const asker = await timed(async () => {
      text = await (await transport(`/errand/directories/${device}?${new URLSearchParams({ path: large })}`)).text();
    });
    expect(JSON.parse(text).directories).toHaveLength(ENTRIES);
    return { ours: heardAt.directories - eventAt.browse, asker, peer };
  });

  const stops = await collect(ROUNDS, async (round) => {
    const id = await ask('do:hang');
    await whenTrue(() => agent.runs().length > SPAWNS + round);
    const { pid } = agent.runs().at(-1);
    const ours = await timed(() => Promise.all([stopErrand(transport, id), whenTrue(() => !isAlive(pid))]));
    await reaches(id, 'stopped');
    const child = spawnBare('do:hang');
    await whenTrue(() => bare.runs().length > SPAWNS + round);
    return { ours, peer: await timed(() => child.kill() && once(child, 'exit')) };
  });
  const wakes = await collect(ROUNDS, async () => {
    await expect.poll(async () => (await app.status()).device.live).toBe(true);
    const begun = now();
    await app.wake();
    await whenTrue(() => Math.min(heardAt.devices, heardAt.work) > begun);
    return { ours: now() - begun };
  });

  await app.electron.evaluate(() => {
    globalThis.stalls = process.getBuiltinModule('perf_hooks').monitorEventLoopDelay();
    globalThis.stalls.enable();
  });
  await reaches(await ask('do:flood 200'), 'done');
  const stall = await app.electron.evaluate(() => globalThis.stalls.max / 1e6);
  expect(agent.survivors()).toEqual([]);
  watching.abort();

  const p95 = (samples) => percentile(samples, 0.95);
  function row(measure, samples, summary, limit, key = 'ours') {
    const [ours, peer] = [key, 'peer'].map((name) => summary(samples.map((sample) => sample[name])));
    const target = limit?.(peer);
    return { measure, unit: 'ms', ours, peer, target, met: target && ours <= target };
  }
  report('Errands, beside a bare spawn, readdir and kill', [
    row('`run` event to spawn, the first after launch', spawns, ([first]) => first),
    row('`run` event to spawn, p95', spawns, p95, () => 50),
    row('`run` event to spawn, median', spawns, median, undefined),
    row('`browse` event to its answer, 10,000 folders, median', listings, median, (peer) => 2 * peer + 20),
    row("The asker's whole wait for that listing, median", listings, median, undefined, 'asker'),
    row('Stop to a dead tree, p95', stops, p95, () => 1000),
    row('Wake to heartbeat and work stream, p95', wakes, p95, () => 2000),
    { measure: 'Longest stall of the main process while an agent prints 200 MB', unit: 'ms', ours: stall },
  ]);
});
