import { join } from 'node:path';
import { expect, runCommand, test, worklynEnv } from '../support/app.ts';
import { seedCorpus } from '../support/corpus.ts';
import { addPaintClock } from './replica/screens.ts';
import { report } from './report.ts';

// A seed and sizes that nothing else uses, and so nothing was tuned to.
const SEED = 4099;
const SIZES = [300, 60_000];
const SCREENS = [
  '/inbox',
  '/capture',
  '/errands',
  '/errands/new',
  '/computer',
  '/irene',
  '/unsent',
  '/settings',
  '/home',
];
const DETAILS = ['task', 'note', 'project', 'person', 'room'];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The first opening, with the loading of its code. Every route draws a page header of its own. */
const timeScreen = (page, route) =>
  page.evaluate(async (hash) => {
    const before = document.querySelector('main h1');
    const text = before?.textContent;
    const start = now();
    location.hash = hash;
    const isNew = (heading) => heading?.textContent && (heading !== before || heading.textContent !== text);
    return (await painted(() => isNew(document.querySelector('main h1')))).at - start;
  }, route);

for (const size of SIZES) {
  test(`every screen and command, with ${size} atoms`, async ({ launch, machine, server }) => {
    const { own } = seedCorpus(server, { own: size, seed: SEED });
    const env = worklynEnv(server.url, server.account);
    const app = await launch({ env });
    await expect
      .poll(app.status, { timeout: 600_000 })
      .toMatchObject({ replica: { state: 'live', isSearchable: true } });
    const rows = [];
    const add = (measure, ours) => rows.push({ measure, unit: 'ms', ours });
    const addCommand = async (measure, ...args) =>
      add(
        measure,
        await timed(async () => expect((await runCommand(machine, { args, env })).stderr).not.toMatch(/^[A-Z]/m)),
      );

    await addPaintClock(app.page);
    for (const route of SCREENS) add(route, await timeScreen(app.page, route));
    for (const type of DETAILS) {
      const atom = own.find((each) => each.type === type);
      if (atom) add(`A ${type}`, await timeScreen(app.page, `/atom/${atom.id}`));
    }
    for (const flag of ['--version', '--status', '--doctor']) await addCommand(flag, flag);
    const file = join(machine.folder, 'atoms.jsonl');
    await addCommand('--export', '--export', file);
    await app.quit();
    await addCommand('--export, with no instance', '--export', file);
    report(`Every screen and command, with ${size.toLocaleString('en')} atoms`, rows);
  });
}
