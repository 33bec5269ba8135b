import { chunk } from 'es-toolkit';
import { expect } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';
import { generateEdits, seedCorpus } from '../support/corpus.ts';
import { percentile, report } from './report.ts';

const ATOMS = 100_000;
const PENDING = 5000;
const ROUNDS = 40;
const FRAME_MS = 1000 / 60;

/**
 * Runs in the page. Each edit starts just after a frame, and is timed until the frame that shows it has been drawn.
 * `busy` leaves out the idle wait for that frame to begin, which is the display's doing.
 */
async function timeEdits({ kind, rounds }) {
  const main = document.querySelector('main');
  const frame = async () => {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    await scheduler.postTask(() => {}, { priority: 'user-blocking' });
    return began;
  };
  const until = (isShown) =>
    new Promise((resolve, reject) => {
      setTimeout(reject, 30_000, new Error(`The ${kind} edit never showed.`));
      const check = () => {
        if (!isShown()) return;
        observer.disconnect();
        resolve(performance.now());
      };
      const observer = new MutationObserver(check);
      observer.observe(main, { subtree: true, childList: true, attributes: true, characterData: true });
      check();
    });
  const typeInto = (label, text) => {
    const field = main.querySelector(`[aria-label="${label}"]`);
    field.focus();
    document.execCommand('insertText', false, text);
    return field;
  };
  const submitting = (label, shownIn) => (round) => {
    const text = `${label} ${round}`;
    const { form } = typeInto(label, text);
    return [() => form.requestSubmit(), () => [...main.querySelectorAll(shownIn)].at(-1)?.textContent === text];
  };
  const prepare = {
    bare(round) {
      const { style } = main.querySelector('h1');
      return [() => style.setProperty('opacity', round % 2 ? '1' : '0.9'), () => true];
    },
    tick(round) {
      const box = main.querySelectorAll('li input')[round % 10];
      const { status } = box.dataset;
      return [() => box.click(), () => box.dataset.status !== status];
    },
    subtask: submitting('Add a subtask', '[aria-label=Subtasks] a'),
    message: submitting('Write a message', 'article p'),
    key: () => [() => typeInto('Title', 'x'), () => true],
  }[kind];

  const samples = [];
  for (let round = 0; round < rounds; round++) {
    const [edit, isShown] = prepare(round);
    await new Promise((resolve) => setTimeout(resolve, 120));
    await frame();
    const start = performance.now();
    edit();
    const changed = await until(isShown);
    const frameBegan = await frame();
    const painted = performance.now();
    samples.push({ painted: painted - start, busy: changed - start + (painted - frameBegan) });
  }
  return samples;
}

test('edit to painted', async ({ open, server, proxy }) => {
  const { own } = seedCorpus(server, { own: ATOMS });
  server.write([atom('task', 'task', { name: 'Timed' })]);
  const { page, main, heading, call, state, status, openList, openAtom } = await open(/Live|Syncing/);
  await expect.poll(async () => (await status()).replica.atoms, { timeout: 120_000 }).toBe(ATOMS + 1);
  proxy.setOffline(true);

  const workspaceId = (await state('workspaces')).shownId;
  const patches = own
    .filter((_, index) => index % (ATOMS / PENDING) === 0)
    .flatMap((each, index) => generateEdits([each], 1, index));
  for (const batch of chunk(patches, 500)) {
    await call('outbox.queue', { workspaceId, edits: batch.map((patch) => ({ key: patch.id, patch })) });
  }
  expect((await status()).unsent).toBe(PENDING);

  // The search index is built after the sync, on the cores that the edits need.
  await page.keyboard.press('Control+k');
  await page.getByRole('dialog').getByRole('combobox').first().fill('timed');
  await expect(page.getByRole('option', { name: 'Timed' }).first()).toBeVisible({ timeout: 120_000 });
  await expect(page.getByText('Still indexing')).toHaveCount(0, { timeout: 120_000 });
  await page.keyboard.press('Escape');

  const time = (kind) => page.evaluate(timeEdits, { kind, rounds: ROUNDS });
  const results = {};
  await openList('Tasks');
  await main.getByLabel('Status').selectOption('Any status');
  const bare = await time('bare');
  results['Tick in Tasks'] = await time('tick');
  await openList('All');
  await main.getByLabel('Sort by').selectOption('Due date');
  await expect(
    main
      .locator('li')
      .first()
      .getByLabel(/^(Overdue|Due)$/),
  ).toBeVisible();
  results['Tick in All, by due date'] = await time('tick');
  await openAtom('task');
  await expect(heading).toHaveText('Timed');
  results['New message'] = await time('message');
  results['New subtask'] = await time('subtask');
  results['Key in a title'] = await time('key');
  await expect.poll(async () => (await status()).unsent).toBeGreaterThan(PENDING + 4 * ROUNDS);

  const p95 = (samples, figure) =>
    percentile(
      samples.map((sample) => sample[figure]),
      0.95,
    );
  const title = `Edit to painted at p95, with ${ATOMS.toLocaleString('en')} atoms and ${PENDING.toLocaleString('en')} pending patches`;
  report(
    `${title} (peer: a bare style change)`,
    Object.entries(results).flatMap(([measure, samples]) => [
      {
        measure,
        unit: 'ms',
        ours: p95(samples, 'busy'),
        peer: p95(bare, 'busy'),
        target: 'one frame, 16.7 ms',
        met: p95(samples, 'busy') <= FRAME_MS,
      },
      {
        measure: `${measure}, with the wait for the display`,
        unit: 'ms',
        ours: p95(samples, 'painted'),
        peer: p95(bare, 'painted'),
      },
    ]),
  );
});
