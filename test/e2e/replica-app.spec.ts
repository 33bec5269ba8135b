import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sendCommand } from '#electron/platform/command-line/socket.ts';
import { expect, runCommand, worklynEnv } from '../support/app.ts';
import { seedCorpus } from '../support/corpus.ts';
import { test } from '../support/signed-in.ts';

const note = (id, name) => ({ id, type: 'note', set: { name } });
const untilReplica = (app, wanted) => expect.poll(async () => (await app.status()).replica).toMatchObject(wanted);
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split('\n').map(JSON.parse);

test('it syncs while closed to the tray and after a crash, and exports offline with or without an instance', async ({
  signIn,
  machine,
  server,
  proxy,
}) => {
  const { own, shared } = seedCorpus(server, { own: 1200, shared: 20 });
  server.write([{ id: 'secret', type: 'secret', set: { content: 'hunter2' } }]);
  const env = worklynEnv(proxy.url, server.account);
  const app = await signIn();
  await untilReplica(app, { state: 'live', atoms: 1221, cursor: server.head() });
  const doctor = await sendCommand(machine.profile, { name: 'doctor' });
  expect(doctor.value ?? doctor.error).toMatch(/ok +Offline copy: Live, with 1,221 items/);

  await app.onWindow('close');
  server.write([note('hidden', 'Written while hidden')]);
  await untilReplica(app, { state: 'live', atoms: 1222, cursor: server.head() });
  proxy.inject('POST /sync', { kind: 'drop' });
  await app.queue([{ patch: note('unsent', 'Not sent yet'), isNew: true }]);

  process.kill(
    await app.electron.evaluate(({ webContents }) => webContents.getAllWebContents()[0].getOSProcessId()),
    'SIGKILL',
  );
  server.write([note('crashed', 'Written during the crash')]);
  await untilReplica(app, { state: 'live', atoms: 1223, cursor: server.head() });

  proxy.setOffline(true);
  await untilReplica(app, { state: 'offline', offlineSince: expect.any(Number) });
  const [running, alone] = ['running.jsonl', 'alone.jsonl'].map((name) => join(machine.home, name));
  expect(await runCommand(machine, { env, args: ['--export', running] })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Secrets are never exported. Left out: 1\..*may be behind the server/s),
  });
  const ids = [...own, ...shared].map(({ id }) => id).concat('hidden', 'crashed', 'unsent');
  expect(
    linesOf(running)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids.sort());
  expect(linesOf(running)).toContainEqual({ ...server.atom('hidden'), role: 'owner' });
  const refused = await sendCommand(machine.profile, { name: 'export', file: join(machine.home, 'missing', 'file') });
  expect(refused.error).toMatch(/Nothing was exported .* no such file or directory/);

  await app.quit();
  writeFileSync(alone, 'An earlier export');
  expect(await runCommand(machine, { env, args: ['--export', alone] })).toMatchObject({ code: 0 });
  expect(
    linesOf(alone)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids);
  expect(readdirSync(machine.home).filter((name) => name.endsWith('.partial'))).toEqual([]);
});

test('an export from a new profile waits for the first sync', async ({ machine, server }) => {
  seedCorpus(server, { own: 300, shared: 20 });
  const file = join(machine.home, 'all.jsonl');
  expect(
    await runCommand(machine, { env: worklynEnv(server.url, server.account), args: ['--export', file] }),
  ).toMatchObject({ code: 0 });
  expect(linesOf(file)).toHaveLength(320);
});

test('while own containers are asked for members, the sidebar says Ready, and an export waits and shows progress', async ({
  signIn,
  machine,
  server,
  proxy,
}) => {
  server.write([{ id: 'task', type: 'task' }]);
  const release = proxy.hold(({ query }) => query.has('memberOf'));
  const { page } = await signIn({ replica: 'loading' });
  const state = page.getByRole('region', { name: 'Sync state' });
  await expect(state).toHaveText('Ready, 1 item');
  const said = [];
  const file = join(machine.home, 'all.jsonl');
  const exported = sendCommand(machine.profile, { name: 'export', file }, (line) => said.push(line));
  await expect.poll(() => said[0]).toMatch(/^Syncing: 1 item so far, with \d+ requests to go/);
  release();
  expect(await exported).toMatchObject({ ok: true });
  expect(linesOf(file)).toMatchObject([{ id: 'task' }]);
  await expect(state).toHaveText('Live');
});

test('the main process reads the replica while the page’s own thread is stuck', async ({ signIn, machine, server }) => {
  server.write([note('first', 'First')]);
  const app = await signIn();
  const debug = await app.page.context().newCDPSession(app.page);
  await debug.send('Debugger.enable');
  const paused = new Promise((resolve) => debug.once('Debugger.paused', resolve));
  const evaluating = debug.send('Runtime.evaluate', { expression: 'debugger' });
  await paused;
  const file = join(machine.home, 'all.jsonl');
  expect(await sendCommand(machine.profile, { name: 'export', file })).toMatchObject({ ok: true });
  expect(linesOf(file)).toMatchObject([{ id: 'first' }]);
  await debug.send('Debugger.resume');
  await evaluating;
});

test('when IndexedDB’s files are ruined, the replica is rebuilt and 20 unsent edits arrive', async ({
  signIn,
  machine,
  server,
  proxy,
}) => {
  seedCorpus(server, { own: 30 });
  const first = await signIn();
  proxy.setOffline(true);
  await first.queue(
    Array.from({ length: 20 }, (_, count) => ({ patch: note(`unsent-${count}`, 'Typed offline'), isNew: true })),
  );
  await first.quit();
  const stored = readdirSync(join(machine.profile, 'chromium', 'IndexedDB'), { recursive: true, withFileTypes: true });
  for (const file of stored.filter((entry) => entry.isFile()))
    writeFileSync(join(file.parentPath, file.name), 'ruined');

  proxy.setOffline(false);
  const second = await signIn();
  await untilReplica(second, { state: 'live', atoms: 50 });
  await expect.poll(second.status).toMatchObject({ unsent: 0, device: { live: true } });
  const { workspaceId } = second;
  await expect.poll(() => second.call('outbox.pending', { workspaceId })).toMatchObject({ edits: [] });
});

test('signing out can erase the store and the search index', async ({ signIn, server }) => {
  server.write([note('private', 'Salary review')]);
  const { page, go } = await signIn();
  const stored = () =>
    page.evaluate(async () => [
      ...(await indexedDB.databases()).map(({ name }) => name),
      ...(await Array.fromAsync((await navigator.storage.getDirectory()).keys())),
    ]);
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').first().fill('sal');
  await expect(page.getByRole('option', { name: /Salary review/ })).toBeVisible();
  await page.keyboard.press('Escape');
  expect((await stored()).filter((name) => name.startsWith('replica-'))).toHaveLength(2);

  await go('/settings');
  await page.getByRole('button', { name: 'Sign out…' }).click();
  await page.getByLabel('Erase the offline copy').check();
  await page.getByRole('button', { name: 'Sign out', exact: true }).click();
  await expect.poll(async () => (await stored()).filter((name) => name.startsWith('replica-'))).toEqual([]);
});
