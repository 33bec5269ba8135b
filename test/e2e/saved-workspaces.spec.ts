import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, runCommand, test, worklynEnv } from '../support/app.ts';

const NO_DEVICE = { device: { id: null, live: false }, replica: { state: 'offline' } };

test('a saved workspace never passes for the server that WORKLYN_URL names', async ({ launch, machine, server }) => {
  const { account } = server;
  const first = await launch({ args: ['--local'] });
  await expect.poll(first.status).toMatchObject({ device: { live: true } });
  const { shownId: local } = await first.state('workspaces');
  await first.call('workspaces.signIn', { url: server.url, appId: account.appId, token: account.token });
  await first.call('workspaces.show', local);
  await first.quit();

  const refused = await launch({ env: worklynEnv(server.url, { ...account, token: 'wrong' }) });
  await expect(refused.page.getByText('does not accept WORKLYN_TOKEN')).toBeVisible();
  await expect(refused.page.getByRole('button', { name: `Open ${new URL(server.url).host}` })).toBeVisible();
  await expectAccessible(refused.page);
  expect(await refused.status()).toMatchObject(NO_DEVICE);
  await refused.quit();

  const { stdout } = await runCommand(machine, { args: ['--doctor'], env: worklynEnv(server.url, account) });
  expect(stdout).toContain(`answers, as ${account.userId}`);
  expect(stdout).not.toMatch(/FAIL +Server/);
  // The variables held for that launch only.
  expect(JSON.parse(readFileSync(join(machine.profile, 'accounts.json'), 'utf8')).shownId).toBe(local);
});

test('a locked keyring costs nothing, and signing out leads back to the start', async ({ launch, machine, server }) => {
  const { appId, token } = server.account;
  const exported = join(machine.folder, 'atoms.jsonl');
  const first = await launch();
  const { value: id } = await first.call('workspaces.signIn', { url: server.url, appId, token });
  const patch = { id: 'note-1', type: 'note', set: { name: 'Kept offline' } };
  await first.call('outbox.queue', { workspaceId: id, edits: [{ key: 'one', patch, isNew: true }] });
  await expect.poll(first.status).toMatchObject({ replica: { state: 'live', atoms: 1 } });
  await first.quit();
  const secretsFile = join(machine.profile, 'secrets.json');
  const sealed = JSON.stringify({
    version: 1,
    secrets: { [`worklyn:${id}`]: { place: 'keyring', value: 'c2VhbGVk' } },
  });
  writeFileSync(secretsFile, sealed);

  const app = await launch();
  const command = (...args) => runCommand(machine, { args });
  await app.page.getByRole('button', { name: 'Try again' }).first().click();
  await expect(app.page.getByText('The keyring is still locked')).toBeVisible();
  await expect.poll(app.status).toMatchObject({ device: { live: false }, replica: { state: 'offline', atoms: 1 } });
  expect(await command('--doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('Keyring: Locked') });
  expect(await command('--export', exported)).toMatchObject({ code: 0 });
  expect(readFileSync(exported, 'utf8')).toContain('Kept offline');
  expect(readFileSync(secretsFile, 'utf8')).toBe(sealed);

  await app.call('workspaces.signOut', { id, erase: false });
  await expect(app.page.getByRole('button', { name: 'Open the local workspace' })).toBeVisible();
  expect(await app.status()).toMatchObject(NO_DEVICE);
  expect((await command('--doctor')).stdout).toContain('No workspace is open');
  expect(await command('--export', exported)).toMatchObject({ code: 1, stderr: expect.stringContaining('Sign in') });
});
