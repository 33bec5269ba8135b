import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test, worklynEnv } from '../support/app.ts';

const LONG = 'Three hundred characters, typed by hand. '.repeat(8).slice(0, 300);

const storedIn = ({ profile }) =>
  readdirSync(profile)
    .filter((name) => name.startsWith('drafts.sqlite'))
    .map((name) => readFileSync(join(profile, name), 'latin1'))
    .join();

async function fieldAt(app, route, name) {
  await app.go(route);
  return app.page.getByRole('textbox', { name, exact: true });
}

test('drafts outlive a kill, those of 0.1.0 come back once, and erasing the workspace erases them', async ({
  launch,
  machine,
  server,
}) => {
  const env = worklynEnv(server.url, server.account);
  const first = await launch({ env });
  await expect.poll(first.status).toMatchObject({ replica: { state: 'live' } });
  const id = (await first.state('workspaces')).shownId;
  await (await fieldAt(first, '/errands/new', 'Prompt')).fill('A prompt');
  const message = await fieldAt(first, '/capture', 'Message');
  await message.fill(LONG.slice(0, -20));
  await message.pressSequentially(LONG.slice(-20));
  await expect.poll(() => storedIn(machine)).toContain(LONG);
  await first.kill();

  const app = await launch({ env });
  await expect(await fieldAt(app, '/capture', 'Message')).toHaveValue(LONG);
  const prompt = await fieldAt(app, '/errands/new', 'Prompt');
  await expect(prompt).toHaveValue('A prompt');

  async function reloadWithOldDraft() {
    await prompt.fill('');
    await app.page.evaluate((key) => localStorage.setItem(key, 'From 0.1.0'), `draft-v1:${id}:new/errand`);
    await app.page.reload();
  }
  await reloadWithOldDraft();
  await expect(prompt).toHaveValue('From 0.1.0');
  expect(await app.page.evaluate(() => JSON.stringify(localStorage))).not.toContain('From 0.1.0');
  await reloadWithOldDraft();
  await expect(prompt).toHaveValue('');

  await app.call('drafts.set', { key: 'another:capture', text: 'In another workspace' });
  await app.call('workspaces.signOut', { id, erase: true });
  expect(await app.call('drafts.all')).toEqual({ 'another:capture': 'In another workspace' });
  expect(storedIn(machine)).not.toContain('Three hundred');
});

test('Quit asks while a draft cannot be written, and when the window does not answer', async ({
  launch,
  machine,
  server,
}) => {
  const app = await launch({ env: worklynEnv(server.url, server.account) });
  const askedAtQuit = () =>
    app.electron.evaluate(
      ({ app, dialog }) =>
        new Promise((resolve) => {
          dialog.showMessageBox = async (...given) => {
            resolve(given.at(-1).detail);
            return { response: given.at(-1).cancelId };
          };
          app.quit();
        }),
    );
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' } });
  const message = await fieldAt(app, '/capture', 'Message');
  const disk = new DatabaseSync(join(machine.profile, 'drafts.sqlite'), { timeout: 5000 });
  disk.exec("CREATE TRIGGER full BEFORE INSERT ON drafts BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
  await message.fill('Not on disk');
  await expect(app.page.getByText(/Your draft could not be saved/)).toBeVisible();
  expect(await askedAtQuit()).toContain('A draft could not be saved');
  disk.exec('DROP TRIGGER full');
  disk.close();
  await expect.poll(() => storedIn(machine)).toContain('Not on disk');

  const page = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  );
  process.kill(page, 'SIGSTOP');
  expect(await askedAtQuit().finally(() => process.kill(page, 'SIGCONT'))).toContain('not responding');
});
