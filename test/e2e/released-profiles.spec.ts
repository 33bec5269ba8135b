import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app.ts';
import { startPlainServer } from '../support/plain-server.ts';
import { FIXTURE_PORT, FIXTURES } from '../support/released-profile.ts';
import { startWorklynServer } from '../support/worklyn-server.ts';

for (const archive of readdirSync(FIXTURES)) {
  test(`${archive} opens whole`, async ({ launch, machine }) => {
    mkdirSync(machine.profile);
    execFileSync('tar', ['-xzf', join(FIXTURES, archive), '--no-same-owner', '-C', machine.profile]);
    const outage = await startPlainServer((_, response) => response.writeHead(502).end('Gateway'), FIXTURE_PORT);
    const app = await launch();
    const { page } = app;
    const notes = page.getByRole('main').getByRole('list');

    await test.step('settings, and the account’s offline copy and unsent edit', async () => {
      await expect.poll(app.status).toMatchObject({ unsent: 1, replica: { state: 'offline', atoms: 1 } });
      expect(await app.state('preferences')).toMatchObject({ theme: 'dark' });
      expect((await app.state('computer')).settings.name).toBe('Fixture computer');
      await app.go('/list/notes');
      await expect(notes).toContainText(/Written offline.*Synced before the outage/);
      await page.keyboard.press('Control+k');
      await page.getByRole('dialog').getByRole('combobox').first().fill('reun');
      await expect(page.getByRole('option', { name: /Synced before the outage/ })).toBeVisible();
      await page.keyboard.press('Escape');
    });

    await test.step('the stored token sends that edit', async () => {
      outage[Symbol.dispose]();
      const server = await startWorklynServer({ preferredPort: FIXTURE_PORT });
      await app.wake();
      await expect.poll(() => server.atom('unsent')?.name).toBe('Written offline');
      await server.close();
    });

    await test.step('the local workspace, with its errand, Irene session and draft', async () => {
      await page.getByRole('button', { name: /^Workspace:/ }).click();
      await page.getByRole('menuitem', { name: 'Local workspace' }).click();
      await expect(page.getByRole('button', { name: 'Workspace: Local workspace' })).toBeVisible();
      await expect.poll(app.status).toMatchObject({ replica: { state: 'live' } });
      await app.go('/list/notes');
      await expect(notes).toContainText('Kept in the local workspace');
      await app.go('/errands');
      await page.getByRole('link', { name: /Read README.md/ }).click();
      await expect(page.getByRole('region', { name: 'Answer' })).toContainText('README.md');
      await page.getByRole('link', { name: /Local Irene/ }).click();
      await page.getByRole('link', { name: /Write plan.txt/ }).click();
      await expect(page.getByRole('log')).toContainText(/Write plan.txt.*Allowed/s);
      await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue('A draft that was never sent');
    });
  });
}
