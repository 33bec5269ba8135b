import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, runCommand, test } from '../support/app.ts';
import { filesUnder } from '../support/files.ts';

const noDisplay = { DISPLAY: '' };

test('--help, --version and --status answer with no display, and make no profile', async ({ machine }) => {
  const run = (flag) => runCommand(machine, { args: [flag], env: noDisplay });
  expect(await run('--help')).toMatchObject({ code: 0, stdout: expect.stringContaining('--profile DIR') });
  expect(await run('--version')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
  expect(await run('--status')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('No instance') });
  expect(existsSync(machine.profile)).toBe(false);
});

test('one click opens the local workspace, which --status and --doctor then describe', async ({ launch, machine }) => {
  const app = await launch();
  const open = app.page.getByRole('button', { name: 'Open the local workspace' });
  await expect(open).toBeFocused();
  await expectAccessible(app.page);
  await open.click();
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' }, unsent: 0 });

  const { local } = JSON.parse((await runCommand(machine, { args: ['--status'], env: noDisplay })).stdout);
  const headers = { authorization: `Bearer ${readFileSync(local.tokenFile, 'utf8')}`, 'x-app-id': local.appId };
  expect((await fetch(`${local.url}/auth/me`, { headers })).status).toBe(200);
  const { stdout } = await runCommand(machine, { args: ['--doctor'], env: noDisplay });
  for (const subject of [/Server/, /Clock/, /stream/i, /agent/i, /Keyring/, /Disk/]) expect(stdout).toMatch(subject);

  await app.go('/settings');
  await app.page.getByRole('button', { name: 'Run checks' }).click();
  await expect(app.page.getByRole('region', { name: 'Diagnostics' })).toContainText('GB free');
  await expectAccessible(app.page);

  await app.quit();
  expect(statSync(machine.profile).mode & 0o077).toBe(0);
  const ownFiles = filesUnder(machine.profile).filter((file) => !file.includes('/chromium/'));
  expect(ownFiles.filter((file) => statSync(file).mode & 0o077)).toEqual([]);
});

test('with no tray host, a second launch shows the hidden window, which offers Quit', async ({ launch, machine }) => {
  const app = await launch({ args: ['--local', '--hidden'] });
  expect(await app.onWindow('isVisible')).toBe(false);
  expect((await runCommand(machine, {})).code).toBe(0);
  await expect.poll(() => app.onWindow('isVisible')).toBe(true);

  await app.onWindow('close');
  await expect.poll(() => app.onWindow('isVisible')).toBe(false);
  await expect.poll(app.status).toMatchObject({ device: { live: true } });

  await app.onWindow('show');
  await app.page.getByRole('button', { name: /^Workspace:/ }).click();
  await app.page.getByRole('menuitem', { name: 'Quit' }).click({ noWaitAfter: true });
  expect(await app.exited).toEqual([0, null]);
});

test('the window’s bounds, the theme and starting at login are remembered', async ({ launch, machine }) => {
  const bounds = { x: 40, y: 50, width: 900, height: 640 };
  const autostart = join(machine.home, '.config/autostart');
  const first = await launch({ args: ['--local'] });
  await first.onWindow('setBounds', bounds);
  await first.go('/settings');
  await first.page.getByLabel('Theme').selectOption('Dark');
  await first.page.getByRole('switch', { name: 'Start at login' }).click();
  await expect(first.page.getByRole('switch', { name: 'Start at login' })).toBeChecked();
  expect(readFileSync(filesUnder(autostart)[0], 'utf8')).toContain(`"--hidden" "--profile=${machine.profile}"`);
  await first.quit();

  const second = await launch();
  expect(await second.onWindow('getBounds')).toEqual(bounds);
  expect(await second.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)).toBe(true);
  await second.call('app.setPreferences', { startAtLogin: false });
  expect(readdirSync(autostart)).toEqual([]);
});

test('a corrupt settings file is named, and left as it is', async ({ machine }) => {
  const file = join(machine.profile, 'accounts.json');
  mkdirSync(machine.profile);
  writeFileSync(file, '{"version": 1, "accou');
  const { code, stderr } = await runCommand(machine, { env: { COMPANION_VIRTUAL_DISPLAY: '1' } });
  expect([code, readFileSync(file, 'utf8')]).toEqual([1, '{"version": 1, "accou']);
  expect(stderr).toContain(`${file} cannot be read`);
});

test('a menu item that is clicked while a crashed page comes back opens its screen', async ({ launch }) => {
  const { electron } = await launch({ args: ['--local'] });
  await expect.poll(() => electron.evaluate(({ Menu }) => Menu.getApplicationMenu() !== null)).toBe(true);
  await electron.evaluate(async ({ Menu, webContents }) => {
    const [contents] = webContents.getAllWebContents();
    await new Promise((resolve) => {
      contents.once('render-process-gone', resolve);
      contents.forcefullyCrashRenderer();
    });
    const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu.items);
    items.find(({ label }) => label === 'Settings').click();
  });
  const shownUrl = () => electron.evaluate(({ webContents }) => webContents.getAllWebContents()[0].getURL());
  await expect.poll(shownUrl).toMatch(/#\/settings$/);
});
