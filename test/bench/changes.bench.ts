import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { noop, range } from 'es-toolkit';
import { createQueue } from '#electron/agents/queue.ts';
import { openChanges } from '#electron/errands/changes/changes.ts';
import { bytesIn } from '#electron/errands/changes/space.ts';
import { expect } from '../support/app.ts';
import { test } from '../support/errand-app.ts';
import { git, repositoryWith, write } from '../unit/changes/folders.ts';
import { median, report } from './report.ts';

const FILES = Number(process.env.BENCH_FILES ?? 50_000);
const CHANGED = { files: Math.min(2000, FILES), lines: 50 };
const ROUNDS = 5;

const pathOf = (index) => `packages/part-${index % 20}/src/area-${index % 1000}/module-${index}.ts`;
const textOf = (index, word) =>
  range(CHANGED.lines / 2)
    .map((line) => `export const ${word}${line} = compute(${index}, '${word}');\n`)
    .join('');
const filesWith = (count, word) =>
  Object.fromEntries(range(count).map((index) => [pathOf(index), textOf(index, word)]));

async function timed(work) {
  const begun = performance.now();
  await work();
  return performance.now() - begun;
}

async function measureSnapshots(machine, folder) {
  const samples = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [profile, index] = ['snapshots', 'index'].map((name) => join(machine.folder, `${name}-${round}`));
    mkdirSync(profile);
    const log = { info: noop, warn: noop, error: noop };
    const changes = openChanges({ profile, home: machine.home, env: machine.env, queue: createQueue(undefined), log });
    const [one, two] = ['one', 'two'].map((id) => ({ workspaceId: 'main', conversation: 'talk', id, folder }));
    const { signal } = new AbortController();
    const first = await timed(() => changes.begin(one, signal));
    const megabytes = (await bytesIn(profile)) / 2 ** 20;
    const after = await timed(() => changes.finish(one));
    await changes.settled();
    const next = await timed(() => changes.begin(two, signal));
    await changes.finish(two);
    await changes.settled();
    expect(await changes.view({ ...two, id: undefined })).toMatchObject({ problems: [], files: [] });
    const options = { cwd: folder, env: { ...machine.env, GIT_INDEX_FILE: index } };
    const steps = [['read-tree', 'HEAD'], ['add', '-A'], ['write-tree']];
    const peer = await timed(() => steps.map((args) => execFileSync('git', args, options)));
    samples.push({ first, megabytes, after, next, peer });
    rmSync(profile, { recursive: true });
  }
  return (key) => median(samples.map((sample) => sample[key]));
}

test('changes', async ({ account, machine }) => {
  const folder = repositoryWith(account.folder, filesWith(FILES, 'old'));
  git(folder, 'gc', '--quiet');
  // Git trusts its index only for files that are older than it.
  await sleep(1100);
  git(folder, 'status');
  write(folder, { [pathOf(0)]: 'uncommitted\n', 'untracked.txt': 'mine\n' });
  const snapshot = await measureSnapshots(machine, folder);

  const app = await account.openReady();
  const { page } = app;
  const { workspaceId, device } = await app.call('errands.get', {
    id: await arrived(() => account.ask('do:say Warm up')),
  });
  async function arrived(start) {
    const count = account.agent.runs().length;
    const id = await start();
    while (account.agent.runs().length === count) await sleep(2);
    return id;
  }
  const ended = (id) => expect.poll(() => account.onServer(id).status, { timeout: 300_000 }).toBe('done');
  async function toPrompt(more) {
    const request = { prompt: 'do:say Done', where: 'local', agent: 'claude', device, folder };
    let id;
    const wait = await timed(async () => {
      id = await arrived(async () => (await app.call('errands.start', { workspaceId, request, ...more })).value.id);
    });
    await ended(id);
    return { id, wait };
  }
  await toPrompt({});
  const delays = { cold: [], warm: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const [cold, bareCold] = [await toPrompt({}), await toPrompt({ isReadOnly: true })];
    const [warm, bareWarm] = [
      await toPrompt({ replyTo: cold.id }),
      await toPrompt({ replyTo: bareCold.id, isReadOnly: true }),
    ];
    delays.cold.push(cold.wait - bareCold.wait);
    delays.warm.push(warm.wait - bareWarm.wait);
  }

  const gate = join(machine.folder, 'gate');
  const id = await arrived(() => account.ask(`do:wait ${gate}`));
  write(folder, filesWith(CHANGED.files, 'new'));
  writeFileSync(gate, '');
  await ended(id);
  await app.go(`/errands/${id}`);
  await expect(page.getByRole('link', { name: /files changed/ })).toBeVisible();
  const painted = await page.evaluate(async (hash) => {
    const frame = () => new Promise(requestAnimationFrame);
    const begun = performance.now();
    location.hash = hash;
    const hosts = () => [...document.querySelectorAll('[aria-label=Diff] div')];
    while (!hosts().some(({ shadowRoot }) => shadowRoot?.querySelector('.cm-line'))) await frame();
    await frame();
    return performance.now() - begun;
  }, `/changes/${id}/${id}`);
  await sleep(1000);
  const longest = await page.evaluate(async () => {
    const tasks = [0];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    });
    const tree = document.querySelector('[aria-label="Changed files"]');
    for (let step = 0; step < 200; step++) {
      tree.scrollTop += tree.scrollHeight / 200;
      await new Promise(requestAnimationFrame);
    }
    for (let step = 0; step < 50; step++) {
      document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'j', bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return Math.max(...tasks);
  });

  const peer = snapshot('peer');
  const row = (measure, ours, target = undefined, more = {}) => ({
    measure,
    unit: 'ms',
    ours,
    target,
    met: target && ours <= target,
    ...more,
  });
  report(`Changes, on ${FILES.toLocaleString('en')} files, beside a temporary index built from HEAD`, [
    row('The first snapshot of a repository', snapshot('first'), peer / 4, { peer }),
    row('A later snapshot before a turn', snapshot('next'), peer / 4, { peer }),
    row('The snapshot after a turn, and the comparison', snapshot('after'), peer / 4, { peer }),
    row('New disk for the first snapshot', snapshot('megabytes'), 10, { unit: 'MB' }),
    row('Delay to the prompt, with a stand-in agent that starts at once', median(delays.cold), 50),
    row('Delay to the prompt of a reply', median(delays.warm)),
    row(`First file painted, of ${CHANGED.files} with ${CHANGED.files * CHANGED.lines} changed lines`, painted, 300),
    row('Longest task while scrolling the tree and stepping through files (0: none over 50)', longest, 50),
  ]);
});
