import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isMatch } from 'es-toolkit/compat';

/** Gives `performance.now()` when the status first fits. */
export async function whenStatus(read, wanted) {
  // `expect.poll` would cost the server, which shares this process, a good part of its time.
  while (!isMatch(await read(), wanted)) await delay(40);
  return performance.now();
}

export function megabytesOnDisk(...folders) {
  const files = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  return files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0) / 2 ** 20;
}

/** The renderer's own resident memory, workers and WebAssembly included, after garbage collection. Linux only. */
async function rendererMegabytes({ electron, page }) {
  for (const target of [page, ...page.workers()]) await target.evaluate(() => globalThis.gc());
  // Freed pages are handed back to the system a moment later.
  await page.waitForTimeout(1500);
  const pid = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  );
  return Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

/** The same steps for either subject of the lab: load the saved index, then ask for the best 20 atoms. */
export async function measureSearch(lab, loadMethod, queries) {
  const before = await rendererMegabytes(lab);
  const measured = await lab.page.evaluate(
    async ([load, texts]) => {
      const timed = async (work) => {
        const start = performance.now();
        return { answer: await work(), ms: performance.now() - start };
      };
      const { subject } = globalThis.lab;
      const reload = await timed(() => subject[load]());
      const searches = [];
      for (const text of texts) searches.push(await timed(() => subject.search({ text, limit: 20 })));
      return {
        reloadMs: reload.ms,
        samples: searches.map(({ ms }) => ms),
        counts: searches.map(({ answer }) => answer.hits.length),
      };
    },
    [loadMethod, queries],
  );
  return { ...measured, megabytes: (await rendererMegabytes(lab)) - before };
}
