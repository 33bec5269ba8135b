import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible } from '../support/app.ts';
import { button, status, test } from '../support/errand-app.ts';
import { git, repositoryWith, write } from '../unit/changes/folders.ts';

async function fillForm(app, folder, prompt) {
  await app.go('/errands/new');
  await app.page.getByLabel('Prompt').fill(prompt);
  await app.page.getByLabel('Folder', { exact: true }).fill(folder);
}

test('an errand moves out of a busy folder, and its result is applied past a clash and discarded', async ({
  account,
  machine,
}) => {
  const { folder, agent } = account;
  repositoryWith(folder, { 'a.txt': 'one\n', '.gitignore': '.env\n' });
  write(folder, { '.env': 'A=1' });
  const app = await account.openReady();
  const { page } = app;
  await app.go('/computer');
  await page.getByLabel('Folder to set options for').fill(folder);
  await button(page, 'Set options…').click();
  await page.getByLabel('Ignored files to copy').fill('.env');
  await expectAccessible(page);
  await button(page, 'Save').click();
  await expect(button(page, 'Save')).toBeHidden();
  await page.keyboard.press('Escape');
  await expect(page.getByText('Worktree set-up')).toBeVisible();

  const gate = join(machine.folder, 'gate');
  const first = await account.ask(`do:wait ${gate}`);
  await expect.poll(() => agent.runs().length).toBe(1);
  await fillForm(app, folder, 'Greet\ndo:write a.txt\ndo:write b.txt');
  await expect(page.getByLabel('In a worktree of its own')).not.toBeChecked();
  await button(page, 'Start errand').click();
  await expect(button(page, 'Run in a worktree')).toBeVisible();
  await button(page, 'Run in a worktree').click();
  await expect(status(page)).toHaveText('Done');
  const worktree = agent.runs()[1].cwd;
  expect(readFileSync(join(worktree, '.env'), 'utf8')).toBe('A=1');
  writeFileSync(gate, '');
  await expect.poll(() => account.onServer(first).status).toBe('done');

  write(folder, { 'a.txt': 'mine\n' });
  await button(page, 'Apply to my folder').click();
  await expect(page.getByRole('list', { name: 'Clashes' })).toContainText('a.txt');
  await expectAccessible(page);
  await button(page, 'Apply anyway').click();
  await expect(page.getByText('Applied 1 file to your folder.')).toBeVisible();
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toContain('mine\n=======\nhello');

  await app.go('/computer');
  await button(page, 'Discard…').click();
  await button(page, 'Discard worktree').click();
  await expect(page.getByText('The worktree is removed.')).toBeVisible();
  expect([existsSync(worktree), existsSync(join(folder, 'b.txt'))]).toEqual([false, true]);
});

test('work in a worktree is committed, pushed and offered as a pull request, with its hook asked about', async ({
  account,
  machine,
}) => {
  const { folder } = account;
  const [remote, marker, bin] = ['remote.git', 'marker', 'bin'].map((name) => join(machine.folder, name));
  repositoryWith(folder, { 'a.txt': 'one\n' });
  git(machine.folder, 'init', '--bare', remote);
  git(folder, 'remote', 'add', 'origin', remote);
  write(machine.home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  writeFileSync(join(folder, '.git/hooks/pre-commit'), `#!/bin/sh\ntouch '${marker}'\n`, { mode: 0o755 });
  mkdirSync(bin);
  writeFileSync(join(bin, 'gh'), '#!/bin/sh\necho https://git.example.com/pull/7\n', { mode: 0o755 });
  machine.env.PATH = `${bin}:${machine.env.PATH}`;
  const app = await account.openReady();
  const { page } = app;
  await fillForm(app, folder, 'add a greeting\ndo:write hello.txt');
  await page.getByLabel('In a worktree of its own').check();
  await button(page, 'Start errand').click();
  await expect(status(page)).toHaveText('Done');
  write(account.agent.runs()[0].cwd, { 'mine.txt': 'x' });

  await page
    .getByRole('link', { name: /^Changes/ })
    .first()
    .click();
  await expect(button(page, 'Apply to my folder')).toBeVisible();
  await expect(button(page, 'Commit…')).toBeVisible();
  await button(page, 'Commit…').click();
  await expect(page.getByLabel('Commit message')).toHaveValue('Add a greeting');
  await expect(page.getByRole('list', { name: 'What git may run' })).toContainText('pre-commit');
  await expectAccessible(page);
  expect(existsSync(marker)).toBe(false);
  await button(page, 'Run them and commit').click();
  await expect(page.getByText('Committed 1 file')).toBeVisible();
  expect(existsSync(marker)).toBe(true);

  await button(page, 'Push…').first().click();
  await expect(button(page, 'Run them and push')).toBeVisible();
  await button(page, 'Run them and push').click();
  await expect(page.getByLabel('Title')).toHaveValue('Add a greeting');
  await button(page, 'Open a pull request').click();
  await page.getByRole('link', { name: 'https://git.example.com/pull/7' }).click();
  await expect.poll(app.openedLinks).toEqual(['https://git.example.com/pull/7']);
  const branch = git(remote, 'branch', '--format=%(refname)');
  expect(git(remote, 'show', '--name-only', '--format=%an %s', branch)).toBe('Owner Add a greeting\n\nhello.txt');
});
