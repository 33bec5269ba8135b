import { chmodSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, projectRoot } from '../support/app.ts';
import { button, test } from '../support/errand-app.ts';
import { git, repositoryWith, write } from '../unit/changes/folders.ts';
import { treeOf } from '../unit/changes/tree.ts';

const source = (word, last = 'end') =>
  `export function greet(name: string) {\n  return '${word}, ' + name;\n}\n${'// filler\n'.repeat(20)}// ${last}\n`;
const icon = (name) => readFileSync(join(projectRoot, 'electron/platform/icons', name));

test('review what an errand changed, comment on it, and undo it after a restart, offline', async ({
  account,
  machine,
}) => {
  const { folder } = account;
  repositoryWith(folder, {
    ...{ 'src/greet.ts': source('Hello'), 'gone.txt': 'bye\n', 'old.md': '# A page\n', 'run.sh': 'true\n' },
    ...{ 'logo.png': icon('tray-idle.png'), '.gitignore': '.env\n' },
  });
  write(folder, { 'mine.txt': 'uncommitted\r\n', '.env': 'A=1' });
  const before = treeOf(folder);
  let app = await account.openReady();
  const gate = join(machine.folder, 'gate');
  const id = await account.ask(`do:wait ${gate}`);
  await expect.poll(() => account.agent.runs()).toHaveLength(1);
  write(folder, {
    'src/greet.ts': source('Goodbye'),
    'logo.png': icon('app.png'),
    'mine.txt': 'uncommitted\n',
    '.env': 'A=22',
  });
  rmSync(join(folder, 'gone.txt'));
  renameSync(join(folder, 'old.md'), join(folder, 'new.md'));
  chmodSync(join(folder, 'run.sh'), 0o700);
  git(folder, 'switch', '-c', 'agent');
  writeFileSync(gate, '');

  let { page } = app;
  const refusals = [];
  page.on('console', (message) => message.type() === 'error' && refusals.push(message.text()));
  await app.go(`/errands/${id}`);
  await page.getByRole('link', { name: /^6 files changed/ }).click();
  const diff = page.getByRole('region', { name: 'Diff' });
  await expect(page.getByText('Switched from main to agent.')).toBeVisible();
  await expect(page.getByText('cannot be shown or undone: .env (ignored)')).toBeVisible();
  await expect(diff.locator('.cm-changedText')).toHaveText('Goodbye');
  await expect(diff.getByText('export', { exact: true })).toBeVisible();
  await expectAccessible(page);
  await diff.getByText('export', { exact: true }).click();
  await page.keyboard.press('c');
  await expect(page.getByLabel('Comment on src/greet.ts:1')).toBeFocused();
  await expect(page.getByLabel('Comment on src/greet.ts:1')).toBeEmpty();
  await page.keyboard.press('Escape');
  await page.keyboard.press('s');
  await expect(diff.locator('.cm-changedText')).toHaveText(['Hello', 'Goodbye']);

  await diff.locator('.cm-merge-b .cm-lineNumbers').getByText('2', { exact: true }).click();
  await page.keyboard.type('Keep the old word');
  await page.keyboard.press('Escape');
  await page.keyboard.press('v');
  await expect(diff).toContainText('bye');
  await page.keyboard.press('j');
  await expect(diff.getByRole('img', { name: 'After' })).not.toHaveJSProperty('naturalWidth', 0);
  for (const fact of ['Line endings: CRLF → LF', 'Renamed from old.md', '→ 700']) {
    await page.keyboard.press('j');
    await expect(diff).toContainText(fact);
  }
  await button(page, 'Undo this file').click();
  await expect(diff.getByText('Undone')).toBeVisible();
  await button(page, 'Send 1 comment').click();
  await expect
    .poll(() => account.agent.runs()[1]?.prompt)
    .toMatch(/src\/greet\.ts:2\n> return 'Goodbye, ' \+ name;\n\nKeep the old word\n.*- run\.sh: undone/s);
  await expect
    .poll(
      async () =>
        (await app.call('errands.list', { workspaceId: (await app.call('errands.get', { id })).workspaceId }))[0]
          .delivery,
    )
    .toBe('delivered');
  expect(refusals).toEqual([]);

  await app.quit();
  account.proxy.setOffline(true);
  write(folder, { 'src/greet.ts': source('Goodbye', 'my own'), 'mine.txt': 'rewritten\n' });
  const edited = treeOf(folder);
  app = await account.open();
  page = app.page;
  await app.go(`/errands/${id}`);
  await page.getByRole('link', { name: /^Changes/ }).click();
  await expect(page.getByText('1 of 6 seen')).toBeVisible();
  await button(page, 'Undo changes').click();
  await page.getByRole('dialog').getByLabel('mine.txt').check();
  await expectAccessible(page);
  await button(page, 'Continue').click();
  await expect(page.getByText('Later edits were kept in 1 file.')).toBeVisible();
  const expected = {
    ...before,
    '.env': edited['.env'],
    'src/greet.ts': before['src/greet.ts'].replace('// end', '// my own'),
  };
  expect(treeOf(folder)).toEqual(expected);
  expect(git(folder, 'branch', '--show-current')).toBe('main');
  await expect(button(page, 'Undo changes')).toBeDisabled();
  await button(page, 'Bring back').click();
  await expect(page.getByText('The changes are back.')).toBeVisible();
  expect(treeOf(folder)).toEqual(edited);

  await app.go('/settings');
  await page.getByLabel('Snapshot limit').selectOption('Up to 5 GB');
  await expect.poll(() => app.call('changes.space')).toMatchObject({ gigabytes: 5 });
});
