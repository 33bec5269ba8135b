import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app.ts';
import { command, reach, use } from '../support/keyboard.ts';

test('errands, Irene and settings work by keyboard alone, and the focus is never lost', async ({ launch, machine }) => {
  mkdirSync(join(machine.home, 'Projects'));
  const app = await launch();
  const { page } = app;
  const { keyboard } = page;
  const button = (name) => page.getByRole('button', { name, exact: true });
  await use(button('Open the local workspace'));
  await expect.poll(app.status).toMatchObject({ device: { live: true } });

  await test.step('an errand, in a folder from the picker', async () => {
    await command(page, 'New errand');
    await expect(page.getByLabel('Prompt')).toBeFocused();
    await keyboard.type('Write a.txt: Typed');
    await use(button('Browse…'));
    await use(button('Projects'));
    await use(button('Choose this folder'));
    await expect(button('Browse…')).toBeFocused();
    await use(button('Start errand'));
    await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Done');
    expect(readFileSync(join(machine.home, 'Projects/a.txt'), 'utf8')).toContain('Typed');
  });

  await test.step('an Irene turn, its approval and its file', async () => {
    const message = page.getByRole('textbox', { name: 'Message' });
    await command(page, 'New Irene session');
    await expect(message).toBeFocused();
    await keyboard.type('Write plan.txt: First, measure.');
    await keyboard.press('Enter');
    await reach(button('Allow'), 'Shift+Tab');
    await keyboard.press('Enter');
    await expect(message).toBeFocused();
    await expect(page.getByRole('log')).toContainText('I wrote');
    await use(button('Workspace files'));
    await use(button('plan.txt'));
    await expect(page.getByRole('dialog')).toContainText('First, measure.');
    await keyboard.press('Enter');
    await expect(button('plan.txt')).toBeFocused();
    await keyboard.press('Escape');
    await use(button('Session actions'));
    await expect(page.getByRole('menuitem').first()).toBeFocused();
    await keyboard.press('End');
    await expect(page.getByRole('menuitem', { name: 'Delete' })).toBeFocused();
    await keyboard.press('Enter');
    await use(button('Cancel'));
    await expect(button('Session actions')).toBeFocused();
  });

  await test.step('settings, and this computer', async () => {
    await command(page, 'Open Settings');
    await use(button('Sign in to a server'));
    await expect(page.getByLabel('Server address')).toBeFocused();
    await keyboard.press('Escape');
    await expect(button('Sign in to a server')).toBeFocused();
    await use(page.getByLabel('Theme'), 'End');
    await expect.poll(() => app.state('preferences')).toMatchObject({ theme: 'dark' });
    await command(page, 'Open This computer');
    await use(button(`Remove ${machine.home}`));
    await expect(page.locator(':focus')).toHaveText(/^No folder is allowed/);
    await keyboard.press('Tab');
    await expect(page.getByLabel('Folder to allow')).toBeFocused();
  });
});
