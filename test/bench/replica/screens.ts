import { randomUUID } from 'node:crypto';
import { launchApp } from '../../support/app.ts';
import { launchLab } from '../../support/replica-lab/lab.ts';

// Times on the real screens. "Painted" is the end of the frame in which the page first shows the thing.

const ROWS = 'main li[data-index] a';
const LISTS = ['today', 'tasks', 'notes', 'projects', 'people', 'conversations', 'files', 'shared', 'all'];

/** Gives the page `painted(test)`, which resolves with `at`, and with `ready`: the same less the wait for a frame. */
export function addPaintClock(page) {
  return page.evaluate(() => {
    const now = () => performance.timeOrigin + performance.now();
    globalThis.now = now;
    globalThis.painted = (test) =>
      new Promise((resolve) => {
        const check = () => {
          if (!test()) return;
          observer.disconnect();
          const inPage = now();
          requestAnimationFrame(() => {
            const frameStart = now();
            scheduler.postTask(() => resolve({ at: now(), ready: inPage + now() - frameStart }), {
              priority: 'user-blocking',
            });
          });
        };
        const observer = new MutationObserver(check);
        observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
        check();
      });
  });
}

/** Lets animation frames pass, so that each sample starts at another point of one, on a page at rest. */
const pause = (page) => page.waitForTimeout(40 + Math.random() * 17);

export async function timeLaunch(machine, options) {
  const start = Date.now();
  const app = await launchApp(machine, options);
  await Promise.all([app.go('/list/all'), addPaintClock(app.page)]);
  const { at } = await app.page.evaluate((rows) => painted(() => document.querySelector(rows)), ROWS);
  return { app, ms: at - start };
}

export async function timeEmptyWindow(labFolder, machine) {
  const start = Date.now();
  const lab = await launchLab(labFolder, machine);
  await addPaintClock(lab.page);
  const { at } = await lab.page.evaluate(() => painted(() => true));
  await lab.close();
  return at - start;
}

export async function watchLongTasks(page) {
  await page.evaluate(() => {
    globalThis.longTasks = [];
    new PerformanceObserver((list) => longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
      type: 'longtask',
    });
  });
  return () => page.evaluate(() => longTasks);
}

export async function timeListOpenings({ page }, rounds) {
  await addPaintClock(page);
  const samples = [];
  for (const name of Array(rounds).fill(LISTS).flat()) {
    await pause(page);
    const open = async ([list, rows]) => {
      const before = document.querySelector(rows);
      const start = now();
      document.querySelector(`nav a[href$="/list/${list}"]`).click();
      return (await painted(() => ![null, before].includes(document.querySelector(rows)))).at - start;
    };
    samples.push(await page.evaluate(open, [name, ROWS]));
  }
  return samples;
}

/** From the server's commit, so the way through the network and the relay is counted too. */
export async function timeChanges({ page, go }, server, notes) {
  await Promise.all([go('/list/notes'), addPaintClock(page)]);
  const samples = [];
  for (const { id, type } of notes) {
    const name = randomUUID();
    await page.evaluate(
      ([rows, text]) => {
        globalThis.shown = painted(() => document.querySelector(rows)?.textContent.includes(text));
      },
      [ROWS, name],
    );
    await pause(page);
    server.write([{ id, type, set: { name } }]);
    const start = performance.timeOrigin + performance.now();
    samples.push((await page.evaluate(() => shown)).at - start);
  }
  return samples;
}

/** Ticks tasks. The wait for the display's next frame is left out: the work must fit in one frame to make the next. */
export async function timeEdits({ page, go }, count) {
  await go('/list/tasks');
  const samples = [];
  for (let done = 0; done < count; done++) {
    await page.locator('main li[data-index] input:enabled:not(:checked)').first().waitFor();
    await pause(page);
    const tick = async () => {
      const box = document.querySelector('main li[data-index] input:enabled:not(:checked)');
      const { status } = box.dataset;
      const { ariaLabel } = box;
      const start = now();
      box.click();
      const { at, ready } = await painted(
        () => !box.isConnected || box.dataset.status !== status || box.ariaLabel !== ariaLabel,
      );
      return { painted: at - start, work: ready - start };
    };
    samples.push(await page.evaluate(tick));
  }
  return samples;
}
