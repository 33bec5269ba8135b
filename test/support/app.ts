import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import AxeBuilder from '@axe-core/playwright';
import { _electron, test as base, expect } from '@playwright/test';
import { sendCommand } from '#electron/platform/command-line/socket.ts';
import { checkSeenRequests } from '../contract/openapi.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { startWorklynServer } from './worklyn-server.ts';

export { expect };

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));
export const electronSwitches = ['--disable-gpu', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];

/** A scratch HOME, a profile, and a minimal environment that finds only the agents put in `agentPath`. */
export function createMachine() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'companion-test-')));
  const [home, agentPath, temp] = ['home', 'agents', 'tmp'].map((name) => join(folder, name));
  for (const each of [home, agentPath, temp]) mkdirSync(each);
  const { DISPLAY, XAUTHORITY } = process.env;
  const env = {
    HOME: home,
    TMPDIR: temp,
    PATH: '/usr/bin:/bin',
    LANG: 'C.UTF-8',
    COMPANION_AGENT_PATH: agentPath,
    ...(DISPLAY && { DISPLAY }),
    ...(XAUTHORITY && { XAUTHORITY }),
  };
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  return { folder, home, agentPath, profile: join(folder, 'profile'), env, remove };
}

/** The variables that connect the app to a server, or to a proxy in front of one. */
export function worklynEnv(url, account) {
  return { WORKLYN_URL: url, WORKLYN_TOKEN: account.token, WORKLYN_APP_ID: account.appId };
}

/** `executable` is a packaged app; without it the checkout runs. */
export function commandLine(machine, { args = [], env = {}, executable = undefined } = {}) {
  return {
    executablePath: executable ?? process.env.COMPANION_ELECTRON,
    args: [...(executable ? [] : [projectRoot]), ...electronSwitches, '--profile', machine.profile, ...args],
    env: { ...machine.env, ...env },
  };
}

/** Runs the app as a command, such as `--status`, to its end. */
export function runCommand(machine, options): Promise<{ code; stdout; stderr }> {
  const { executablePath, args, env } = commandLine(machine, options);
  return new Promise((resolve) => {
    execFile(executablePath, args, { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export function controlsOf(machine, page) {
  return {
    go: (route) => page.evaluate((hash) => void Object.assign(location, { hash }), route),
    /** Calls the main process as the page would. */
    async call(name, input = undefined) {
      const answer = await page.evaluate(([method, value]) => globalThis.companion.call(method, value), [name, input]);
      if ('error' in answer) throw new Error(answer.error);
      return answer.value;
    },
    state: (name) => page.evaluate(async (key) => (await globalThis.companion.snapshot())[key], name),
    /** What `--status` prints, without the cost of a second Electron. */
    async status() {
      return JSON.parse((await sendCommand(machine.profile, { name: 'status' }))?.value ?? '{}');
    },
  };
}

export async function launchApp(machine, options = {}) {
  const electron = await _electron.launch({ ...commandLine(machine, options), colorScheme: null, timeout: 90_000 });
  const child = electron.process();
  const exited = once(child, 'exit');
  const end = async (signal) => {
    child.kill(signal);
    await exited;
  };
  await electron.evaluate(({ Notification, shell }) => {
    const shown = Object.assign(globalThis, { notifications: [], openedLinks: [] });
    Notification.prototype.show = function () {
      shown.notifications.push(this);
    };
    shell.openExternal = async (url) => void shown.openedLinks.push(url);
  });
  const page = await electron.firstWindow({ timeout: 90_000 });
  await page.locator('#root > *').first().waitFor({ state: 'attached', timeout: 90_000 });
  const onWindow = (method, ...args) =>
    electron.evaluate(
      ({ BrowserWindow }, [name, values]) => BrowserWindow.getAllWindows()[0][name](...values),
      [method, args],
    );

  return {
    electron,
    page,
    exited,
    /** Calls a method of the BrowserWindow: `close`, `isVisible`, `setContentSize`. */
    onWindow,
    /** An orderly quit that asks nothing. */
    quit: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    ...controlsOf(machine, page),
    notifications: () => electron.evaluate(() => globalThis.notifications.map(({ title, body }) => ({ title, body }))),
    clickNotification: (index) => electron.evaluate((_, at) => globalThis.notifications.at(at).emit('click'), index),
    openedLinks: () => electron.evaluate(() => globalThis.openedLinks),
    wake: () => electron.evaluate(({ powerMonitor }) => powerMonitor.emit('resume')),
    /** The tray's menu, as it is next drawn. Call before the change that is to be seen. */
    async watchTray() {
      await electron.evaluate(({ Tray }) => {
        const { setContextMenu } = Tray.prototype;
        Tray.prototype.setContextMenu = function (menu) {
          globalThis.trayMenu = menu;
          setContextMenu.call(this, menu);
        };
      });
      return {
        labels: () =>
          electron.evaluate(() => globalThis.trayMenu?.items.map(({ label }) => label).filter(Boolean) ?? []),
        click: (label) =>
          electron.evaluate(
            (_, wanted) => globalThis.trayMenu.items.find((item) => item.label === wanted).click(),
            label,
          ),
      };
    },
  };
}

export async function expectAccessible(page) {
  // Legacy mode, since axe otherwise opens a second page, which Electron does not allow.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.map(({ id, nodes }) => ({
      id,
      nodes: nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`),
    })),
  ).toEqual([]);
}

/**
 * `launch` can be called again after a quit or kill, on the same machine and profile.
 * `server` is the real Worklyn server, and `proxy` a fault proxy in front of it.
 */
export const test = base.extend({
  server: async ({}, use) => {
    const server = await startWorklynServer();
    await use(server);
    await server.close();
  },
  proxy: async ({ server }, use) => {
    const proxy = await startFaultProxy(server.url);
    await use(proxy);
    await proxy.close();
    checkSeenRequests(proxy.requests);
  },
  machine: async ({}, use) => {
    const machine = createMachine();
    await use(machine);
    machine.remove();
  },
  launch: async ({ machine }, use) => {
    const apps = [];
    await use(async (options) => {
      apps.push(await launchApp(machine, options));
      return apps.at(-1);
    });
    await Promise.all(apps.map((app) => app.quit()));
  },
});
