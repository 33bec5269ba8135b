import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listDevices } from '#shared/worklyn/errand-client.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { answer, button, test } from '../support/errand-app.ts';
import { installFakeAcpAgent } from '../support/fake-acp-agent.ts';

test('This computer: name, agents, folders, ask first; the tray; asking before quit', async ({ account, machine }) => {
  const app = await account.open();
  const { page } = app;
  const tray = await app.watchTray();
  await app.go('/computer');
  await expect(page.getByRole('region', { name: 'Agents' })).toContainText(join(machine.agentPath, 'claude'));
  await page.getByLabel('Name', { exact: true }).fill('Studio');
  await page.getByLabel('Folder to allow').fill('~/work/');
  await button(page, 'Allow').click();
  await page.getByLabel(`Access to ${account.folder}`).selectOption('readOnly');
  await page.getByLabel('Ask before each run').click();
  await expect(page.getByLabel('Ask before each run')).toBeChecked();
  await expectAccessible(page);
  expect(await listDevices(account.transport)).toMatchObject({ value: [{ name: 'Studio' }] });

  const id = await account.ask('do:hang');
  await expect.poll(app.notifications).toEqual([{ title: 'Run this errand?', body: 'do:hang' }]);
  await app.clickNotification(0);
  await button(page, 'Allow and run').click();
  await expect(page.getByText('This computer · Read only')).toBeVisible();
  await expect.poll(tray.labels).toEqual(expect.arrayContaining(['Working, 1 running', 'do:hang (work)']));

  const question = await app.electron.evaluate(
    ({ app: running, dialog }) =>
      new Promise((resolve) => {
        dialog.showMessageBox = async (...args) => {
          resolve(args.at(-1).detail);
          return { response: args.at(-1).cancelId };
        };
        running.quit();
      }),
  );
  expect(question).toBe('An errand is running, and will be stopped.');
  await tray.click('Stop all errands');
  await expect.poll(() => account.onServer(id).status).toBe('stopped');
  await tray.click('Pause errands');
  await expect(page.getByRole('link', { name: /This computer/ })).toContainText('Paused');
});

test('a folder with plugins is refused until it is trusted, and a handed-over run links to its origin', async ({
  account,
  machine,
}) => {
  installFakeAcpAgent(machine.agentPath);
  mkdirSync(join(account.folder, '.opencode', 'plugins'), { recursive: true });
  const app = await account.openReady();
  const { page } = app;
  const request = {
    prompt: 'do:say Trusted',
    where: 'local',
    agent: 'opencode',
    device: (await app.status()).device.id,
    folder: account.folder,
  };
  const origin = { kind: 'atom', atomId: 'task-1', atomType: 'task' };
  const { value } = await app.call('errands.start', {
    workspaceId: (await app.state('workspaces')).shownId,
    request,
    origin,
  });
  await app.go(`/errands/${value.id}`);
  await button(page, 'Trust this folder…').click();
  await button(page, 'Trust and run again').click();
  await expect(answer(page)).toContainText('Trusted');
  await expect(page.getByRole('link', { name: 'Open the task' })).toHaveAttribute('href', /\/atom\/task-1$/);
  await app.go('/computer');
  await button(page, `Stop trusting ${account.folder}`).click();
  await expect.poll(async () => (await app.state('computer')).settings.trusted).toEqual([]);
});

test('a double click removes one allowed folder, and two quick removals both hold', async ({ account, machine }) => {
  const app = await account.openReady();
  const { page } = app;
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => join(account.folder, name));
  for (const path of [a, b, c, d]) {
    mkdirSync(path);
    await app.call('computer.allowFolder', { path });
  }
  const allowed = async () => (await app.state('computer')).settings.folders.map(({ path }) => path);
  await app.go('/computer');
  await button(page, `Remove ${a}`).click();
  await expect(button(page, `Remove ${a}`)).toBeHidden();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const removals = page.getByRole('button', { name: /^Remove .*[cd]$/ });
  await removals.evaluateAll((buttons) => buttons.map((each) => each.click()));
  await expect.poll(allowed).toEqual([machine.home, b]);
});

test('a folder inside an allowed one gets paths and variables, and its hooks only below their list', async ({
  account,
  machine,
}) => {
  const sdk = join(machine.home, 'sdk');
  mkdirSync(sdk);
  mkdirSync(join(account.folder, '.claude'));
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: './scripts/lint.sh' }] }] };
  writeFileSync(join(account.folder, '.claude', 'settings.json'), JSON.stringify({ hooks }));
  const app = await account.openReady();
  const { page } = app;
  const options = async () => (await app.state('computer')).settings.folderOptions;
  const enter = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.getByLabel(label).press('Enter');
  };
  await app.go('/computer');
  await enter('Folder to set options for', '~/work/.claude');
  await expect(page.getByRole('alert')).toContainText('it is a hidden folder');
  await enter('Folder to set options for', ' ~/work/ ');

  const dialog = page.getByRole('dialog', { name: `Options for ${account.folder}` });
  await expect(dialog).toContainText('./scripts/lint.sh');
  await expect(dialog).toContainText(/run unconfined.*An errand can change what the folder’s hooks run/);
  await enter('Path to add', '~/sdk/');
  await enter('Variable to add', 'NPM_TOKEN=secret');
  await expect(dialog.getByRole('alert')).toContainText('only the name of a variable');
  await enter('Variable to add', '$NPM_TOKEN');
  await expect.poll(options).toMatchObject([{ paths: [sdk], variables: ['NPM_TOKEN'], runsExtensions: false }]);
  await page.getByLabel('Run hooks and MCP servers').click();
  await expect.poll(options).toMatchObject([{ path: account.folder, runsExtensions: true }]);
  await expectAccessible(page);

  await button(page, `Remove ${sdk}`).click();
  await button(page, 'Close').click();
  await expect(page.getByRole('region', { name: 'Folder options' })).toContainText(
    '1 variable · Hooks and MCP servers run',
  );
});

test('what an agent cannot do on this computer is said under it', async ({ account, machine }) => {
  installFakeAcpAgent(machine.agentPath);
  const app = await account.openReady();
  await app.go('/computer');
  await expect(app.page.getByRole('list', { name: 'What OpenCode cannot do here' })).toContainText(/command/);
});
