import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, projectRoot, test } from '../support/app.ts';
import { FIXTURE_PORT, FIXTURES } from '../support/released-profile.ts';
import { startWorklynServer } from '../support/worklyn-server.ts';

const { version } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
const archive = join(FIXTURES, `profile-${version}.tgz`);
const NOT_STORED_BY_US = [
  './logs',
  './chromium/*Cache',
  './chromium/Crashpad',
  './chromium/DevTools*',
  './chromium/Singleton*',
];

function queueNote(app, workspaceId, id, name) {
  const edits = [{ key: randomUUID(), isNew: true, patch: { id, type: 'note', set: { name } } }];
  return app.call('outbox.queue', { workspaceId, edits });
}

// It stores one of everything that `released-profiles.spec.ts` looks for.
test(`make the profile of release ${version}`, async ({ launch, machine }) => {
  expect(existsSync(archive), 'A released profile is never replaced. Raise the version first.').toBe(false);
  const app = await launch({ args: ['--local'] });
  const { page } = app;
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  await app.call('app.setPreferences', { theme: 'dark' });
  await app.call('computer.change', { name: 'Fixture computer' });

  await test.step('the local workspace: a note, an errand, an Irene turn and a draft', async () => {
    await queueNote(app, (await app.state('workspaces')).shownId, 'kept', 'Kept in the local workspace');
    await page.getByRole('button', { name: 'Read README.md' }).click();
    await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Done');
    await page.getByRole('link', { name: /Local Irene/ }).click();
    const message = page.getByRole('textbox', { name: 'Message' });
    await message.fill('Write plan.txt: First, measure.');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Allow', exact: true }).click();
    await expect(page.getByRole('log')).toContainText('I wrote');
    await message.fill('A draft that was never sent');
    await expect.poll(app.status).toMatchObject({ unsent: 0 });
  });

  await test.step('an account: a stored token, a synced note and an unsent one', async () => {
    const server = await startWorklynServer({ preferredPort: FIXTURE_PORT });
    expect(server.port).toBe(FIXTURE_PORT);
    server.write([{ id: 'synced', type: 'note', set: { name: 'Synced before the outage', content: 'A reunion' } }]);
    const { appId, token } = server.account;
    const signedIn = await app.call('workspaces.signIn', { url: server.url, appId, token, privateFile: true });
    await expect.poll(app.status).toMatchObject({ replica: { state: 'live', atoms: 1, isSearchable: true } });
    await server.close();
    await queueNote(app, signedIn.value, 'unsent', 'Written offline');
  });

  await app.quit();
  const excluded = NOT_STORED_BY_US.map((pattern) => `--exclude=${pattern}`);
  execFileSync('tar', ['-czf', archive, '--owner=0', '--group=0', ...excluded, '-C', machine.profile, '.']);
});
