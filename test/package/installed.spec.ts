import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { listPackage } from '@electron/asar';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { chromium } from '@playwright/test';
import which from 'which';
import { commandLine, expect, projectRoot, runCommand, test } from '../support/app.ts';

const { ELECTRON_RUN_AS_NODE: _, ...toolEnv } = process.env;
const run = (program, args, cwd = projectRoot) => promisify(execFile)(program, args, { cwd, env: toolEnv });

/** Drives the app as it ships: its fuses rule out Playwright's own launcher, so this goes through Chromium's port. */
async function expectAllThreeJobs(machine, options) {
  const { executablePath, args, env } = commandLine(machine, {
    ...options,
    args: ['--local', '--remote-debugging-port=0'],
  });
  const app = spawn(executablePath, args, { env, cwd: machine.home, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(app, 'exit');
  let log = '';
  app.stderr.on('data', (chunk) => {
    log += chunk;
  });
  try {
    await expect.poll(() => log).toMatch(/ws:\/\/\S+\s/);
    const status = async () =>
      JSON.parse((await runCommand(machine, { ...options, args: ['--status'] })).stdout || '{}');
    await expect.poll(status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
    const page = (await chromium.connectOverCDP(/ws:\/\/\S+/.exec(log)[0])).contexts()[0].pages()[0];
    page.setDefaultTimeout(30_000);

    await page.getByRole('button', { name: /^Write hello.txt/ }).click();
    await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Done');
    expect(existsSync(join(machine.home, 'Worklyn Sample/hello.txt'))).toBe(true);

    const { local } = await status();
    const headers = {
      authorization: `Bearer ${readFileSync(local.tokenFile, 'utf8')}`,
      'x-app-id': local.appId,
      'content-type': 'application/json',
    };
    const patches = [{ opId: '1', id: 'note', type: 'note', set: { name: 'Zymurgy by the feed' } }];
    await fetch(`${local.url}/sync`, { method: 'POST', headers, body: JSON.stringify({ patches }) });
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox').first().fill('zymur');
    await expect(page.getByRole('option', { name: /Zymurgy by the feed/ })).toBeVisible();
    await page.keyboard.press('Escape');

    await page.getByRole('link', { name: /Local Irene/ }).click();
    await page.getByRole('textbox', { name: 'Message' }).fill('Write plan.txt: draft');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Allow', exact: true }).click();
    await expect(page.getByRole('log')).toContainText(/Allowed.*plan\.txt/s);
  } finally {
    app.kill();
  }
  expect(await exited).toEqual([0, null]);
}

test('the packaged app is hardened, holds only bundles, and works outside the checkout', async ({ machine }) => {
  await run('npm', ['run', 'package']);
  const archive = readdirSync(join(projectRoot, 'release')).find((name) => name.endsWith('.tar.gz'));
  const folder = join(machine.folder, 'unpacked here');
  mkdirSync(folder);
  await run('tar', ['-xzf', join('release', archive), '-C', folder, '--strip-components=1']);
  const executable = join(folder, 'worklyn-companion');

  const wire = await getCurrentFuseWire(executable);
  const fusesOn = Object.keys(FuseV1Options).filter((name) => wire[FuseV1Options[name]] === '1'.charCodeAt(0));
  expect(fusesOn).toContain('OnlyLoadAppFromAsar');
  expect(fusesOn.filter((name) => /Node|FileProtocol/.test(name))).toEqual([]);
  const packed = listPackage(join(folder, 'resources/app.asar'), { isPack: false });
  expect(packed.filter((path) => !/^\/(package\.json$|dist$|dist\/(main|preload|renderer)\b)/.test(path))).toEqual([]);
  await expectAllThreeJobs(machine, { executable });
});

const SOURCES = {
  'a packed tarball': async (folder) => {
    await run('npm', ['pack', '--pack-destination', folder]);
    return join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.tgz')),
    );
  },
  'a git URL': async () => `git+file://${projectRoot}#${(await run('git', ['rev-parse', 'HEAD'])).stdout.trim()}`,
};

for (const [name, prepare] of Object.entries(SOURCES)) {
  test(`the command installed by npm from ${name} works`, async ({ machine }) => {
    const project = join(machine.folder, 'project');
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    await run('npm', ['install', '--no-audit', '--no-fund', await prepare(machine.folder)], project);
    const env = {
      PATH: `${dirname(which.sync('node'))}:${machine.env.PATH}`,
      ELECTRON_OVERRIDE_DIST_PATH: dirname(process.env.COMPANION_ELECTRON),
    };
    await expectAllThreeJobs(machine, { executable: join(project, 'node_modules/.bin/worklyn-companion'), env });
  });
}
