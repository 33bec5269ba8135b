import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { curlExample } from '#electron/errands/curl-example.ts';
import { endRun, reportDevice } from '#shared/worklyn/device-client.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { answer, button, status, test } from '../support/errand-app.ts';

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
  const app = await account.openReady();
  const { page } = app;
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

  await expect(page.getByRole('log').locator('[data-type=toolCall]')).toContainText(/Write.*note\.txt/s);
  await expect(status(page)).toHaveText('Running');
  writeFileSync(gate, '');
  await expect(answer(page).locator('strong')).toHaveText('All');
  expect(existsSync(join(account.folder, 'site/note.txt'))).toBe(true);
  await expectAccessible(page);

  await page.getByLabel('Message').fill('do:hang');
  await button(page, 'Send').click();
  await expect.poll(() => account.agent.runs()[1]?.sessionId).toBe(account.agent.runs()[0].sessionId);
  await button(page, 'Stop').click();
  await expect(status(page)).toHaveText('Stopped');
  await button(page, 'Run again').click();
  await expect.poll(() => account.agent.runs().length).toBe(3);
  await app.quit();
  expect(account.agent.survivors()).toEqual([]);

  account.proxy.setOffline(true);
  const offline = await account.open();
  await offline.go('/errands');
  await expect(offline.page.getByRole('list', { name: 'Errands' }).getByRole('listitem')).toHaveText([
    /site · Claude Code · 3 turns/,
  ]);
  await expect(offline.page.getByText('not reachable for errands')).toBeVisible();
  await expectAccessible(offline.page);
  await offline.page.getByRole('link', { name: /Looking around/ }).click();
  await expect(answer(offline.page)).toContainText('All written');
});

test('errands run with the window closed or crashed, and outlast a kill', async ({ account }) => {
  const app = await account.openReady();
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
  // The agent and its daemon, beside the two that wait for a reply.
  await expect.poll(() => account.agent.survivors().length).toBe(4);
  await app.kill();
  await account.open();
  await expect.poll(() => account.onServer(cut)).toMatchObject({ status: 'failed' });
  expect([account.agent.survivors(), account.agent.runs().length]).toEqual([[], 3]);
});

test('errands go to another computer and to the cloud; an undelivered answer is shown', async ({ account }) => {
  const { proxy, transport } = account;
  const agents = [{ id: 'codex', label: 'Codex', where: ['local'], installed: true }];
  const beat = () => reportDevice(transport, 'laptop', { name: 'Laptop', home: '/home/me', agents, running: [] });
  const cloud = [{ id: 'hosted', label: 'Hosted', where: ['cloud'] }];
  proxy.inject('GET /errand/agents', { kind: 'status', status: 200, body: { agents: cloud } });
  const app = await account.openReady();
  const { page } = app;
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

test('a double click goes up one folder, and a prompt takes no typing while it is being sent', async ({ account }) => {
  const app = await account.openReady();
  const { page } = app;
  mkdirSync(join(account.folder, 'a'));
  await app.go('/errands/new');
  await button(page, 'Browse…').click();
  await button(page, 'work').click();
  await button(page, 'a').click();
  await expect(page.getByText('No folders to show')).toBeVisible();
  const list = account.proxy.hold('/directories');
  await button(page, 'Up one folder').dblclick();
  list();
  await expect(page.getByRole('dialog').locator('code')).toHaveText(account.folder);
  await button(page, 'Choose this folder').click();

  const start = account.proxy.hold(({ path }) => path === '/errand');
  await page.getByLabel('Prompt').fill('do:say Sent');
  await page.getByLabel('Prompt').press('ControlOrMeta+Enter');
  await expect(page.getByLabel('Prompt')).not.toBeEditable();
  start();
  await expect(answer(page)).toContainText('Sent');
});
