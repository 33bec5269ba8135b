import { setTimeout as delay } from 'node:timers/promises';
import { test } from '@playwright/test';
import { createMachine } from '../support/app.ts';
import { seedCorpus } from '../support/corpus.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { startWorklynServer } from '../support/worklyn-server.ts';
import { spawnEmptyWindow } from './processes.ts';
import * as ours from './replica/ours.ts';
import { timeLaunch } from './replica/screens.ts';
import { median } from './report.ts';

test('launch', async () => {
  const size = 5000;
  const server = await startWorklynServer();
  const proxy = await startFaultProxy(server.url);
  const m = createMachine(),
    e = createMachine();
  seedCorpus(server, { own: size, shared: 10 });
  const scene = { size, server, proxy };
  const { app, untilSearchable } = await ours.firstSync(scene, m);
  await untilSearchable();
  proxy.setOffline(true);
  await ours.showAll(app, 'main li[data-index] a');
  await app.quit();
  const all = {};
  const add = (k, v) => (all[k] ??= []).push(v);
  for (let i = 0; i < 9; i++) {
    const em = await spawnEmptyWindow(e);
    await em.quit();
    const { app, ms } = await timeLaunch(m, ours.appOptions(scene));
    await ours.untilReplica(app, { state: 'offline' });
    const ans = performance.now() - app.startedAt;
    const t0 = performance.timeOrigin + app.startedAt;
    const marks = await app.page.evaluate(() => [
      ['nav', performance.timeOrigin],
      ['html', performance.timeOrigin + performance.getEntriesByType('navigation')[0].responseEnd],
      ...performance
        .getEntries()
        .filter((x) => ['mark', 'paint'].includes(x.entryType))
        .map((x) => [x.name, performance.timeOrigin + x.startTime]),
    ]);
    const main = (await app.status()).marks ?? [];
    if (i > 1) {
      add('EMPTY', em.paintedMs);
      add('LIST', ms);
      add('answers', ans);
      for (const [k, v] of [...marks, ...main]) add(k, v - t0);
    }
    await app.quit();
  }
  console.log(
    Object.entries(all)
      .map(([k, v]) => [k, Math.round(median(v))])
      .sort((a, b) => a[1] - b[1])
      .map((x) => x.join('='))
      .join(' '),
    'ratio',
    median(all.LIST) / median(all.EMPTY),
  );
  await proxy.close();
  await server.close();
  m.remove();
  e.remove();
});
