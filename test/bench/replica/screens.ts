import { randomUUID } from 'node:crypto';
import { spawnAppWithPage } from '../processes.ts';

// Times on the real screens. "Painted" is the end of the frame in which the page first shows the thing.

const ROWS = 'main li[data-index] a';
const OPEN_TASKS = 'main li[data-index] input:enabled:not(:checked)';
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

/** Until the list that the app was left on is painted, by React and so ready for input. */
export async function timeLaunch(machine, options) {
  const app = await spawnAppWithPage(machine, options);
  await addPaintClock(app.page);
  const { at } = await app.page.evaluate((rows) => painted(() => document.querySelector(rows)), ROWS);
  return { app, ms: at - performance.timeOrigin - app.startedAt };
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
    await page.evaluate((open) => painted(() => document.querySelector(open)), OPEN_TASKS);
    await pause(page);
    const tick = async (open) => {
      const box = document.querySelector(open);
      const { status } = box.dataset;
      const { ariaLabel } = box;
      const start = now();
      box.click();
      const { at, ready } = await painted(
        () => !box.isConnected || box.dataset.status !== status || box.ariaLabel !== ariaLabel,
      );
      return { painted: at - start, work: ready - start };
    };
    samples.push(await page.evaluate(tick, OPEN_TASKS));
  }
  return samples;
}
