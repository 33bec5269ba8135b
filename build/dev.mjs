import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { debounce, Mutex } from 'es-toolkit';
import { bundle, SOURCE_FOLDERS } from './bundle.mjs';
import { say } from './commands.mjs';
import { appCommand } from './launch.mjs';
import { root } from './paths.mjs';

/** Rebuilds on every edit. The window reloads by itself; an edit outside `renderer/` restarts the app.
 * @param {string[]} args @returns {Promise<number>} */
export async function develop(args) {
  await bundle('development');
  const [program, appArgs, options] = await appCommand(args);
  const building = new Mutex();
  let needsRestart = false;

  return new Promise((resolve) => {
    const start = () =>
      spawn(program, appArgs, { stdio: 'inherit', ...options }).once('exit', (code) => resolve(code ?? 1));
    let app = start();
    for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) process.on(signal, () => app.kill(signal));

    const rebuild = debounce(async () => {
      await building.acquire();
      try {
        await bundle('development');
        if (!needsRestart) return;
        needsRestart = false;
        app.removeAllListeners('exit').kill();
        await once(app, 'exit');
        app = start();
      } catch (thrown) {
        say(String(thrown));
      } finally {
        building.release();
      }
    }, 100);

    for (const folder of SOURCE_FOLDERS) {
      watch(join(root, folder), { recursive: true }, () => {
        needsRestart ||= folder !== 'renderer';
        rebuild();
      });
    }
  });
}
