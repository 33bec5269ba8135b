import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { _electron } from '@playwright/test';
import { build } from 'vite';
import { electronSwitches } from '../app.ts';

const root = fileURLToPath(new URL('.', import.meta.url));

/** Bundles a bare Electron app in which the replica's engine, or a peer, runs on real IndexedDB with no screens. */
export async function buildLab() {
  const folder = mkdtempSync(join(tmpdir(), 'replica-lab-'));
  const shared = { root, configFile: false, logLevel: 'error' } as const;
  await build({
    ...shared,
    // RxDB brings its own Dexie, and Dexie refuses to be loaded twice.
    resolve: { dedupe: ['dexie'] },
    worker: { format: 'es' },
    build: { outDir: join(folder, 'dist/renderer'), target: 'esnext', reportCompressedSize: false },
  });
  await build({
    ...shared,
    ssr: { noExternal: true, external: ['electron'] },
    build: { ssr: join(root, 'main.ts'), outDir: join(folder, 'dist/main') },
  });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'module', main: 'dist/main/main.js' }));
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

export const labCommandLine = (folder, machine) => ({
  executablePath: process.env.COMPANION_ELECTRON,
  args: [folder, ...electronSwitches, '--js-flags=--expose-gc', '--profile', machine.profile],
  env: machine.env,
});

export const endpointOf = (url, { token, appId }) => ({
  url,
  headers: { authorization: `Bearer ${token}`, 'x-app-id': appId },
});

export const controlsOfLab = (page) => ({
  startPeers: () => page.evaluate(() => globalThis.lab.startPeers()),
  ask: (method, ...args) => page.evaluate(([name, given]) => globalThis.lab.subject[name](...given), [method, args]),
});

export async function launchLab(folder, machine) {
  const electron = await _electron.launch({ ...labCommandLine(folder, machine), timeout: 90_000 });
  const exited = once(electron.process(), 'exit');
  const page = await electron.firstWindow({ timeout: 90_000 });
  await page.waitForFunction(() => globalThis.lab);
  return {
    electron,
    page,
    /** Lets the engine or the peers named `name` reach this address. */
    connect: (name, url, account) =>
      electron.evaluate((_, [id, endpoint]) => globalThis.addRelay(id, endpoint), [name, endpointOf(url, account)]),
    startEngine: (options) => page.evaluate((given) => globalThis.lab.startEngine(given), options),
    ...controlsOfLab(page),
    /** Ends the worker wherever it is. */
    kill: () => page.evaluate(() => globalThis.lab.kill()),
    status: () => page.evaluate(() => globalThis.lab.status),
    released: () => page.evaluate(() => globalThis.lab.released),
    lost: () => page.evaluate(() => globalThis.lab.lost),
    async close() {
      electron.process().kill('SIGTERM');
      await exited;
    },
  };
}
