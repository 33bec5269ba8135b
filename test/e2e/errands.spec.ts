import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { curlExample } from '#electron/errands/curl-example.ts';
import { findRun } from '#electron/local/worklyn/errands/runs.ts';
import { endRun, reportDevice } from '#shared/worklyn/device-client.ts';
import { listDevices, startErrand } from '#shared/worklyn/errand-client.ts';
import { test as base, expect, expectAccessible, worklynEnv } from '../support/app.ts';
import { installFakeAgent } from '../support/fake-agent.ts';

const test = base.extend({
  /** An account on a server behind a fault proxy, and a computer with a fake agent and a folder. */
  account: async ({ machine, server, proxy, launch }, use) => {
    const { transport, userId } = server.account;
    const agent = installFakeAgent(machine.agentPath);
    const folder = join(machine.home, 'work');
    mkdirSync(folder);
    const here = async () => ((await listDevices(transport)) as any).value.find(({ home }) => home === machine.home);
    await use({
      ...{ proxy, agent, transport, folder },
      open: () => launch({ env: worklynEnv(proxy.url, server.account) }),
      onServer: (id) => findRun(server.backend, userId, id),
      ready: () => expect.poll(async () => (await here())?.agents[0].installed).toBe(true),
      async ask(prompt) {
        const started: any = await startErrand(transport, {
          prompt,
          where: 'local',
          device: (await here()).id,
          folder,
        });
        return started.value.id;
      },
    });
  },
});

const button = (page, name) => page.getByRole('button', { name, exact: true });
const status = (page) => page.getByRole('status', { name: 'Status' });
const answer = (page) => page.getByRole('region', { name: 'Answer' });

test('a newcomer runs the built-in agent in one click, and with curl', async ({ launch, machine }) => {
  const app = await launch({ args: ['--local'] });
  const { page } = app;
  const sample = join(machine.home, 'Worklyn Sample');
  await expect.poll(async () => (await app.status()).device.live).toBe(true);
  await app.go('/errands');
  await expect(page.getByText('No errands yet')).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'New errand' }).click();
  await expect(page.getByLabel('Folder', { exact: true })).toHaveValue(sample);
  await expect(page.getByLabel('Agent', { exact: true })).toHaveValue('builtin');
  await page.getByRole('button', { name: /^Write hello.txt/ }).click();
  await expect(status(page)).toHaveText('Done');
  expect(readFileSync(join(sample, 'hello.txt'), 'utf8')).toContain('Hello from Worklyn Companion');

  const tools = join(machine.folder, 'tools');
  mkdirSync(tools);
  for (const tool of ['curl', 'sed']) symlinkSync(which.sync(tool), join(tools, tool));
  const awkward = join(machine.home, `it's "$HOME" & more`);
  mkdirSync(awkward);
  writeFileSync(join(awkward, 'proof.md'), 'proof');
  const { local, device } = await app.status();
  const command = curlExample({ appId: 'worklyn-companion', ...local }, device.id, awkward);
  expect(command).not.toContain(readFileSync(local.tokenFile, 'utf8'));
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', command], { env: { PATH: tools } });
  expect(stdout).toMatch(/proof\.md[\s\S]*"status":"done"/);
  await expect
    .poll(async () => (await app.notifications()).filter(({ title }) => title === 'Errand done'))
    .toHaveLength(2);
});

test('an errand from the window: pick a folder, watch it, reply, stop, run again, read offline', async ({
  account,
  machine,
}) => {
  const app = await account.open();
  const { page } = app;
  await account.ready();
  await app.go('/errands/new');
  const gate = join(machine.folder, 'gate');
  await page
    .getByLabel('Prompt')
    .fill(`do:say Looking around\ndo:write note.txt\ndo:wait ${gate}\ndo:say **All** written`);
  await button(page, 'Start errand').click();
  await expect(page.getByRole('alert')).toHaveText('Choose the folder to work in.');
  await button(page, 'Browse…').click();
  await button(page, 'work').click();
  await page.getByLabel('Folder name').fill('site');
  await expectAccessible(page);
  await button(page, 'Make folder').click();
  await expect(page.getByRole('dialog')).toContainText(join(account.folder, 'site'));
  await button(page, 'Choose this folder').click();
  await page.getByLabel('Model').fill('small');
  await expectAccessible(page);
  await page.getByLabel('Prompt').press('ControlOrMeta+Enter');

  await expect(page.getByRole('region', { name: 'Activity' })).toContainText(/Looking around.*Write.*note\.txt/s);
  await expect(status(page)).toHaveText('Running');
  writeFileSync(gate, '');
  await expect(answer(page).locator('strong')).toHaveText('All');
  expect(existsSync(join(account.folder, 'site/note.txt'))).toBe(true);
  await expectAccessible(page);

  await page.getByLabel('Reply').fill('do:hang');
  await button(page, 'Send reply').click();
  await expect.poll(() => account.agent.runs()[1]?.args.join(' ')).toContain(account.agent.runs()[0].sessionId);
  await button(page, 'Stop').click();
  await expect(status(page)).toHaveText('Stopped');
  await button(page, 'Run again').click();
  await expect.poll(() => account.agent.runs().length).toBe(3);
  await app.quit();
  expect(account.agent.survivors()).toEqual([]);

  account.proxy.setOffline(true);
  const offline = await account.open();
  await offline.go('/errands');
  await expect(offline.page.getByRole('list', { name: 'Errands' }).getByRole('listitem')).toHaveCount(3);
  await expect(offline.page.getByText('not reachable for errands')).toBeVisible();
  await expectAccessible(offline.page);
  await offline.page.getByRole('link', { name: /Looking around/ }).click();
  await expect(answer(offline.page)).toContainText('All written');
});

test('errands run with the window closed or crashed, and outlast a kill', async ({ account }) => {
  const app = await account.open();
  await account.ready();
  const answered = async (text) => {
    const id = await account.ask(`do:say ${text}`);
    await expect.poll(() => account.onServer(id).reply?.text).toBe(text);
  };
  await app.onWindow('close');
  await answered('Closed');
  expect(await app.notifications()).toEqual([{ title: 'Errand done', body: 'do:say Closed' }]);
  await app.electron.evaluate(({ webContents }) => webContents.getAllWebContents()[0]?.forcefullyCrashRenderer());
  await answered('Crashed');

  const cut = await account.ask('do:daemon\ndo:hang');
  await expect.poll(() => account.agent.survivors().length).toBe(2);
  await app.kill();
  await account.open();
  await expect.poll(() => account.onServer(cut)).toMatchObject({ status: 'failed' });
  expect([account.agent.survivors(), account.agent.runs().length]).toEqual([[], 3]);
});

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

test('errands go to another computer and to the cloud; an undelivered answer is shown', async ({ account }) => {
  const { proxy, transport } = account;
  const agents = [{ id: 'codex', label: 'Codex', where: ['local'], installed: true }];
  const beat = () => reportDevice(transport, 'laptop', { name: 'Laptop', home: '/home/me', agents, running: [] });
  const cloud = [{ id: 'hosted', label: 'Hosted', where: ['cloud'] }];
  proxy.inject('GET /errand/agents', { kind: 'status', status: 200, body: { agents: cloud } });
  const app = await account.open();
  const { page } = app;
  await account.ready();
  await beat();
  await app.go('/errands/new');
  await page.getByLabel('Prompt').fill('Far away');
  await page.getByLabel('Run on').selectOption('The cloud');
  await page.getByLabel('Thinking').selectOption('High');
  await button(page, 'Start errand').click();
  await expect(page.getByRole('alert')).toContainText('no cloud');
  const [asked] = proxy.seen(({ path }) => path === '/errand');
  expect(JSON.parse(asked.body)).toEqual({ prompt: 'Far away', where: 'cloud', agent: 'hosted', thinking: 'high' });

  await page.getByLabel('Run on').selectOption('Laptop');
  await page.getByLabel('Folder', { exact: true }).fill('/home/me/site');
  await beat();
  await button(page, 'Start errand').click();
  await expect(status(page)).toHaveText('Sent');
  await endRun(transport, page.url().split('/').at(-1), { status: 'done', text: 'From the laptop' });
  await expect(answer(page)).toContainText('From the laptop');

  proxy.inject('/errand/end/', { kind: 'status', status: 404, body: { ok: false, code: 'notFound', error: 'Gone.' } });
  await app.go(`/errands/${await account.ask('do:say Only here')}`);
  await expect(page.getByText(/^Undelivered/)).toBeVisible();
  await expect(answer(page)).toContainText('Only here');
});

test('a folder with plugins is refused until it is trusted, and a handed-over run links to its origin', async ({
  account,
  machine,
}) => {
  const lines = [
    { type: 'text', part: { text: 'Trusted' } },
    { type: 'step_finish', part: { reason: 'stop' } },
  ];
  const turn = lines.map((line) => `echo '${JSON.stringify(line)}'`).join('; ');
  const script = `#!/bin/sh\nif [ "$1" = run ]; then cat >/dev/null; ${turn}; else echo provider/model; fi\n`;
  writeFileSync(join(machine.agentPath, 'opencode'), script, { mode: 0o755 });
  mkdirSync(join(account.folder, '.opencode'));
  const app = await account.open();
  const { page } = app;
  await account.ready();
  const request = {
    prompt: 'Hello',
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

test('quick hands undo nothing: double clicks, two removals, and typing during a start', async ({
  account,
  machine,
}) => {
  const app = await account.open();
  const { page } = app;
  await account.ready();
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

  const hold = (matches) => {
    const { promise, resolve } = Promise.withResolvers();
    account.proxy.inject(matches, { kind: 'delay', until: promise });
    return resolve;
  };
  await app.go('/errands/new');
  await button(page, 'Browse…').click();
  await button(page, 'work').click();
  await button(page, 'a').click();
  await expect(page.getByText('No folders to show')).toBeVisible();
  const list = hold('/directories');
  await button(page, 'Up one folder').dblclick();
  list();
  await expect(page.getByRole('dialog').locator('code')).toHaveText(account.folder);
  await button(page, 'Choose this folder').click();

  const start = hold(({ path }) => path === '/errand');
  await page.getByLabel('Prompt').fill('do:say Sent');
  await page.getByLabel('Prompt').press('ControlOrMeta+Enter');
  await expect(page.getByLabel('Prompt')).not.toBeEditable();
  start();
  await expect(answer(page)).toContainText('Sent');
});
