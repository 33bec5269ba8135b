import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as wait } from 'node:timers/promises';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { listDevices, startErrand } from '#shared/worklyn/errand-client.ts';
import { expect, test, worklynEnv } from '../support/app.ts';
import { generateEdits, seedCorpus } from '../support/corpus.ts';
import { installFakeAgent } from '../support/fake-agent.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { startIreneServer } from '../support/irene-server.ts';
import { usageOf } from './processes.ts';
import { median, report } from './report.ts';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 20);
const ROUND_MS = 6000;
const TURNS_PER_SESSION = 10;
const PATIENCE = { timeout: 90_000 };
const SCREENS = ['/home', '/list/tasks', '/errands', '/list/all', '/inbox'];

const FAULTS = [
  (proxy) => proxy.dropStreams(),
  (proxy) => proxy.inject('/', { kind: 'status', status: 503 }, 2),
  (proxy) => proxy.inject('/', { kind: 'html', status: 502 }, 2),
  (proxy) => proxy.inject('POST /errand/end', { kind: 'lose-answer' }, 1),
  (proxy) => {
    proxy.setOffline(true);
    setTimeout(() => proxy.setOffline(false), 1000);
  },
];

/** After a garbage collection in both processes, so that only what is still held counts. */
async function sample(app, devtools) {
  await devtools.send('HeapProfiler.collectGarbage');
  const metrics = Object.fromEntries(
    (await devtools.send('Performance.getMetrics')).metrics.map(({ name, value }) => [name, value]),
  );
  const main = await app.electron.evaluate(() => {
    globalThis.notifications.length = 0;
    globalThis.gc();
    return { heapMb: process.memoryUsage().heapUsed / 2 ** 20, handles: process.getActiveResourcesInfo().length };
  });
  const { anonymousMb, sockets, processes } = usageOf(app.electron.process().pid);
  return {
    'Anonymous memory, all processes, MB': anonymousMb,
    'Main heap, MB': main.heapMb,
    'Page heap, MB': metrics.JSHeapUsedSize / 2 ** 20,
    Sockets: sockets,
    'Main timers and handles': main.handles,
    'Page listeners': metrics.JSEventListeners,
    Processes: processes,
  };
}

test('errands, feed changes, Irene turns and network faults leave nothing behind', async ({
  launch,
  machine,
  server,
  proxy,
}) => {
  const { own } = seedCorpus(server, { own: 10_000 });
  const { transport, userId } = server.account;
  const agent = installFakeAgent(machine.agentPath);
  const irene = await startIreneServer();
  const ireneProxy = await startFaultProxy(irene.url);
  const folder = join(machine.home, 'work');
  mkdirSync(folder);
  const env = { ...worklynEnv(proxy.url, server.account), ...irene.env, IRENE_URL: ireneProxy.url };
  const app = await launch({ args: ['--js-flags=--expose-gc'], env });
  await expect.poll(async () => (await listDevices(transport)).value[0]?.agents[0].installed, PATIENCE).toBe(true);
  const { device } = await app.status();
  const agentId = (await app.state('ireneAgents')).all[0].id;
  const devtools = await app.page.context().newCDPSession(app.page);
  await devtools.send('Performance.enable');

  const samples = [];
  const end = performance.now() + MINUTES * 60_000;
  let sessionId;
  let rounds = 0;
  for (; performance.now() < end; rounds++) {
    const pace = wait(ROUND_MS);
    if (rounds % TURNS_PER_SESSION === 0) sessionId = (await irene.client.newSession()).value;
    await app.go(`/irene/${agentId}/${sessionId}`);
    expect(
      await app.call('irene.send', { agentId, sessionId, text: `Write ${rounds}.txt: round ${rounds}` }),
    ).toMatchObject({ ok: true });
    const allow = app.page.getByRole('button', { name: 'Allow', exact: true });
    await allow.waitFor(PATIENCE);
    ireneProxy.dropStreams();
    await allow.click();
    await expect.poll(() => app.state('ireneTurns'), PATIENCE).toEqual({});

    await app.go(SCREENS[rounds % SCREENS.length]);
    FAULTS[rounds % FAULTS.length](proxy);
    server.write(generateEdits(own, 100, rounds));
    const run = await startErrand(transport, {
      prompt: 'do:write out.txt\ndo:long 5000',
      where: 'local',
      device: device.id,
      folder,
    });
    await expect.poll(() => findRun(server.backend, userId, run.value.id).status, PATIENCE).toBe('done');
    await expect.poll(app.status, PATIENCE).toMatchObject({ replica: { state: 'live', cursor: server.head() } });
    await pace;
    if (rounds % SCREENS.length === 0) samples.push(await sample(app, devtools));
  }
  expect([agent.runs().length, agent.survivors()]).toEqual([rounds, []]);
  await app.quit();
  await Promise.all([ireneProxy.close(), irene.close()]);

  // The first quarter is left out: screens load and caches fill in it.
  const quarter = (index, measure) =>
    median(
      samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4).map((each) => each[measure]),
    );
  report(
    `Soak of ${MINUTES} minutes and ${rounds} rounds: the last quarter, beside the second`,
    Object.keys(samples[0]).map((measure) => {
      const [peer, ours] = [quarter(1, measure), quarter(3, measure)];
      return { measure, ours, peer, target: 'within 10%', met: ours <= 1.1 * peer };
    }),
  );
});
