import { setTimeout as wait } from 'node:timers/promises';
import { countBy } from 'es-toolkit';
import { sendCommand } from '#electron/platform/command-line/socket.ts';
import { expect, test, worklynEnv } from '../support/app.ts';
import { seedCorpus } from '../support/corpus.ts';
import { spawnApp, spawnEmptyWindow, usageOf } from './processes.ts';
import { median, report } from './report.ts';

const ATOMS = Number(process.env.BENCH_ATOMS ?? 100_000);
const LAUNCHES = 9;
const SETTLE_MS = 45_000;
const IDLE_MS = 60_000;

async function whileIdle({ child }, proxy) {
  await wait(SETTLE_MS);
  const [before, since] = [usageOf(child.pid), performance.now()];
  await wait(IDLE_MS);
  const after = usageOf(child.pid);
  const requests = proxy.requests
    .filter(({ at }) => at > since)
    .map(({ method, path }) => `${method} ${path.replace(/[\da-f-]{36}/, '{id}')}`);
  return { pssMb: after.pssMb, cpu: (100 * (after.cpuSeconds - before.cpuSeconds)) / (IDLE_MS / 1000), requests };
}

test('launch, and rest in the tray', async ({ machine, server, proxy }) => {
  seedCorpus(server, { own: ATOMS });
  const options = { args: ['--hidden'], env: worklynEnv(proxy.url, server.account) };
  const replica = async () =>
    JSON.parse((await sendCommand(machine.profile, { name: 'status' }))?.value ?? '{}').replica;
  const untilLive = () => expect.poll(replica, { timeout: 900_000 }).toMatchObject({ state: 'live', atoms: ATOMS });

  // The first GTK program on a display loads its graphics driver, 25 MB that no later one does.
  await (await spawnEmptyWindow(machine)).quit();
  const first = spawnApp(machine, options);
  await untilLive();
  const afterSync = await whileIdle(first, proxy);
  await first.quit();

  const [beats, paints] = [[], []];
  for (let round = 0; round < LAUNCHES; round++) {
    const empty = await spawnEmptyWindow(machine);
    paints.push(empty.paintedMs);
    await empty.quit();
    const app = spawnApp(machine, options);
    const firstBeat = () => proxy.seen('PUT /errand/devices').find(({ at }) => at > app.startedAt);
    await expect.poll(firstBeat).toBeDefined();
    beats.push(firstBeat().at - app.startedAt);
    await untilLive();
    await app.quit();
  }

  const app = spawnApp(machine, options);
  await untilLive();
  const restarted = await whileIdle(app, proxy);
  await app.quit();
  const empty = await spawnEmptyWindow(machine);
  const floor = await whileIdle(empty, proxy);
  await empty.quit();

  const idleRows = (when, { pssMb, cpu, requests }) => [
    {
      measure: `Memory (PSS), ${when}`,
      unit: 'MB',
      ours: pssMb,
      peer: floor.pssMb,
      target: 'within 1.4x',
      met: pssMb <= 1.4 * floor.pssMb,
    },
    { measure: `CPU, ${when}`, unit: '% of a core', ours: cpu, target: 'under 0.5', met: cpu < 0.5 },
    {
      measure: `Requests in a minute, ${when}`,
      ours: JSON.stringify(countBy(requests, String)),
      target: 'heartbeats only',
      met: requests.every((request) => request.startsWith('PUT /errand/devices')),
    },
  ];
  report(`Hidden with ${ATOMS.toLocaleString('en')} atoms, beside an empty Electron window`, [
    {
      measure: 'Launch to first heartbeat; peer: to first paint',
      unit: 'ms',
      ours: median(beats),
      peer: median(paints),
      target: 'within 1.3x',
      met: median(beats) <= 1.3 * median(paints),
    },
    ...idleRows('after the first sync', afterSync),
    ...idleRows('after a restart', restarted),
  ]);
});
