import { json } from 'node:stream/consumers';
import { listDevices } from '#shared/worklyn/errand-client.ts';
import { expect, expectAccessible, runCommand, test, worklynEnv } from '../support/app.ts';
import { filesHolding } from '../support/files.ts';
import { answerJson, startPlainServer } from '../support/plain-server.ts';

const UNAUTHORISED = { kind: 'status', status: 401, body: { ok: false, code: 'unauthorised', error: 'Expired.' } };
const devicesOn = async (server) => (await listDevices(server.account.transport)).value;

async function fillSignIn(page, { url, appId, token }) {
  await page.getByLabel('Server address').fill(url);
  await page.getByLabel('App id').fill(appId);
  await page.getByLabel('Token', { exact: true }).fill(token);
  await page.keyboard.press('Enter');
}

async function signInFromWelcome(page, details) {
  await page.getByRole('button', { name: 'Sign in to a server' }).click();
  await fillSignIn(page, details);
}

test('sign in, stay live while another workspace is shown, and sign out', async ({
  launch,
  machine,
  server,
  proxy,
}) => {
  const { appId, token } = server.account;
  const app = await launch();
  const { page } = app;
  await signInFromWelcome(page, { url: proxy.url, appId, token: 'wrong' });
  await expect(page.getByRole('alert')).toHaveText('The server does not accept this token and app id.');
  await expectAccessible(page);
  await fillSignIn(page, { url: ` ${proxy.url.toUpperCase()}/ `, appId, token: ` Bearer ${token} ` });
  await page.getByRole('button', { name: 'Not now' }).click();
  await expect.poll(() => devicesOn(server)).toMatchObject([{ live: true }]);

  await page.getByRole('button', { name: /^Workspace:/ }).click();
  await page.getByRole('menuitem', { name: 'Open the local workspace' }).click();
  await expect(page.getByRole('button', { name: 'Workspace: Local workspace' })).toBeVisible();
  await app.call('computer.change', { name: 'Renamed meanwhile' });
  await expect.poll(() => devicesOn(server)).toMatchObject([{ name: 'Renamed meanwhile' }]);
  expect(JSON.stringify(await page.evaluate(() => globalThis.companion.snapshot()))).not.toContain(token);

  await app.go('/settings');
  await page.getByRole('button', { name: 'Sign out…' }).click();
  await page.getByLabel('Erase the offline copy').check();
  const storedNames = () => page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name).join());
  const { id } = (await app.state('workspaces')).all.find(({ kind }) => kind === 'server');
  expect(await storedNames()).toContain(id);
  await page.getByRole('button', { name: 'Sign out', exact: true }).click();
  await expect.poll(() => devicesOn(server)).toEqual([]);
  await expect.poll(storedNames).not.toContain(id);
  await app.quit();
  expect(filesHolding(machine.profile, token)).toEqual([]);
});

test('with no keyring the token is asked for again, until “Keep this computer reachable” stores it', async ({
  launch,
  machine,
  server,
}) => {
  const details = { url: server.url, ...server.account };
  const first = await launch();
  await signInFromWelcome(first.page, details);
  await first.page.getByRole('button', { name: 'Not now' }).click();
  await first.quit();
  expect(filesHolding(machine.profile, details.token)).toEqual([]);

  const second = await launch();
  await second.page.getByRole('button', { name: 'Sign in again' }).click();
  await fillSignIn(second.page, details);
  await expect(second.page.getByRole('dialog')).toBeHidden();
  await second.go('/settings');
  await second.page.getByRole('button', { name: 'Keep reachable…' }).click();
  await expectAccessible(second.page);
  await second.page.getByRole('button', { name: 'Keep it reachable' }).click();
  await expect.poll(() => second.state('preferences')).toMatchObject({ startAtLogin: true, stayAwakeOnMains: true });
  await second.quit();
  expect(filesHolding(machine.profile, details.token)).toEqual(['secrets.json']);

  await expect.poll((await launch({ args: ['--hidden'] })).status).toMatchObject({ device: { live: true } });
});

test('a 401 asks for sign-in once and loses nothing; a proxy’s page does not', async ({
  launch,
  machine,
  server,
  proxy,
}) => {
  const app = await launch({ env: worklynEnv(proxy.url, server.account) });
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  const { shownId: workspaceId } = await app.state('workspaces');

  proxy.inject('/', { kind: 'html', status: 401 });
  await app.wake();
  await expect.poll(app.status).toMatchObject({ device: { live: false } });
  expect((await app.state('workspaces')).all).toMatchObject([{ credential: 'present' }]);

  proxy.heal();
  proxy.inject(({ headers }) => headers['x-app-id'] !== 'renewed', UNAUTHORISED);
  const patch = { id: 'note-1', type: 'note', set: { name: 'Written while signed out' } };
  await app.call('outbox.queue', { workspaceId, edits: [{ key: 'one', patch, isNew: true }] });
  await app.wake();
  await app.page.getByRole('button', { name: 'Sign in again' }).click();
  await fillSignIn(app.page, { url: proxy.url, appId: 'renewed', token: server.account.token });
  await expect.poll(() => server.atom('note-1')?.name).toBe('Written while signed out');
  expect(await app.notifications()).toMatchObject([{ title: expect.stringContaining('Sign in') }]);
  await app.quit();
  expect(filesHolding(machine.profile, server.account.token)).toEqual([]);
});

test('the link flow opens the browser, and signs in once it is approved', async ({ launch, server }) => {
  let approved = false;
  using service = await startPlainServer(async (request, response) => {
    const { code } = await json(request);
    if (request.url === '/auth/link')
      answerJson(response, { url: 'https://me.example/approve', code: 'c1', interval: 0.05 });
    else if (approved && code === 'c1') answerJson(response, { token: server.account.token });
    else answerJson(response, { error: 'pending' }, 400);
  });
  const app = await launch();
  await app.page.getByRole('button', { name: 'Sign in to a server' }).click();
  await app.page.getByLabel('Server address').fill(server.url);
  await app.page.getByLabel('App id').fill(server.account.appId);
  await app.page.getByLabel('Sign in with').selectOption('A link in my browser');
  await app.page.getByLabel('Sign-in service').fill(service.url);
  await app.page.keyboard.press('Enter');
  await expect.poll(app.openedLinks).toEqual(['https://me.example/approve']);
  await expect.poll(() => service.requests.length).toBeGreaterThan(2);
  approved = true;
  await expect.poll(() => devicesOn(server)).toMatchObject([{ live: true }]);
});

test('plain HTTP needs consent, and then goes through the system’s proxy', async ({ launch, machine }) => {
  using systemProxy = await startPlainServer((_, response) => answerJson(response, { userId: 'behind-a-proxy' }));
  const details = { url: 'http://worklyn.test', appId: 'app', token: 'secret' };
  const env = { http_proxy: systemProxy.url };
  const refused = await runCommand(machine, {
    args: ['--doctor'],
    env: { ...env, ...worklynEnv(details.url, details) },
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow-http') });

  const { page } = await launch({ env });
  await signInFromWelcome(page, details);
  await expect(page.getByRole('alert')).toContainText('not encrypted');
  expect(systemProxy.requests).toEqual([]);
  await page.getByLabel('Allow unencrypted HTTP').check();
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await expect(page.getByRole('dialog', { name: 'Keep this computer reachable' })).toBeVisible();
  expect(systemProxy.requests[0].url).toBe('http://worklyn.test/auth/me');
});

test('credentials never follow a redirect to another origin', async ({ launch }) => {
  using elsewhere = await startPlainServer((_, response) => answerJson(response, { userId: 'other' }));
  using moved = await startPlainServer((request, response) =>
    response.writeHead(307, { location: elsewhere.url + request.url }).end(),
  );
  const { page } = await launch();
  await signInFromWelcome(page, { url: moved.url, appId: 'app', token: 'secret' });
  await expect(page.getByRole('alert')).toContainText(`redirects to ${elsewhere.url}`);
  expect(elsewhere.requests).toEqual([]);
});
