import { expect, expectAccessible } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

test('the palette searches offline, in any script, and runs commands', async ({ open, server, proxy }) => {
  server.write([
    atom('chinese', 'note', { name: '明天的会议记录' }),
    atom('composed', 'note', { name: 'Réunion lundi'.normalize('NFC') }),
    atom('decomposed', 'task', { name: 'Réunion mardi'.normalize('NFD') }),
    atom('thai', 'note', { name: 'Thai', content: 'พรุ่งนี้มีการประชุมตอนเช้า' }),
    atom('unvoiced', 'note', { name: 'かき' }),
    atom('voiced', 'note', { name: 'がっこう' }),
    atom('mention', 'note', { name: 'Minutes', content: `${'Much was said. '.repeat(30)}The budget was agreed.` }),
    atom('budget', 'project', { name: 'Budget' }),
    atom('room', 'room', { name: 'Chat' }),
    atom('said', 'message', { parent: 'room', content: 'Bring the <b>projector</b>' }),
    atom('key', 'secret', { name: 'Deploy key', content: 'swordfish' }),
  ]);
  await (await open()).quit();
  proxy.setOffline(true);
  const { page, heading, find } = await open(/Offline/);
  const dialog = page.getByRole('dialog');
  const options = dialog.getByRole('listbox').getByRole('option');
  const marks = async () => (await options.locator('mark').allTextContents()).sort();
  await page.keyboard.press('Control+k');

  const expectedMarks = [
    ['会议', ['会议']],
    ['reun', ['Réun'.normalize('NFD'), 'Réun'.normalize('NFC')]],
    ['ประชุม', ['ประชุม']],
    ['RÉUN'.normalize('NFD'), ['Réun'.normalize('NFD'), 'Réun'.normalize('NFC')]],
    ['が', ['が']],
    ['か', ['か']],
  ];
  for (const [text, expected] of expectedMarks) {
    await find(text);
    await expect.poll(marks).toEqual(expected);
    await expect(options).toHaveCount(expected.length);
  }

  await find('swordfish');
  await expect(dialog).toContainText('Nothing matches');
  await find('projector');
  await expect(options).toHaveText(['Bring the <b>projector</b>Message']);

  await find('budg');
  await expect(options).toHaveText([/^Budget/, /^Minutes….*The budget was agreed/]);
  await expectAccessible(page);
  await dialog.getByLabel('Search in').selectOption('Note');
  await expect(options).toHaveText([/^Minutes/]);
  await dialog.getByLabel('Search in').selectOption('Everything');
  await expect(options).toHaveCount(2);
  await dialog.getByRole('combobox').first().press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(heading).toHaveText('Minutes');

  await test.step('a quick Enter opens the first hit for what was typed', async () => {
    await page.keyboard.press('Control+k');
    await expect(options.first()).toBeVisible();
    await dialog
      .getByRole('combobox')
      .first()
      .evaluate((input) => {
        document.execCommand('insertText', false, 'lundi');
        input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }));
      });
    await expect(heading).toHaveText('Réunion lundi');
  });

  await test.step('commands come from every feature', async () => {
    for (const [text, screen] of [
      ['go peo', 'People'],
      ['open sett', 'Settings'],
    ]) {
      await page.keyboard.press('Control+k');
      await find(text);
      await page.keyboard.press('Enter');
      await expect(heading).toHaveText(screen);
    }
    await page.keyboard.press('Control+k');
    await expect(dialog).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(dialog).toHaveCount(0);
  });
});

test('what is typed while the palette loads goes into it, and ticks no task', async ({ open, server }) => {
  server.write([atom('task', 'task', { name: 'Task', status: 'todo' })]);
  const { page, rows, openList } = await open();
  // No idle moment comes, as in a busy launch, so nothing is loaded ahead.
  await page.addInitScript(() => Object.assign(window, { requestIdleCallback() {} }));
  await page.reload();
  await openList('Tasks');
  await rows.evaluate(async (row) => {
    row.focus();
    for (const [at, key] of [...'kxmk', 'Backspace', 'Delete', 'l'].entries()) {
      row.dispatchEvent(new KeyboardEvent('keydown', { key, ctrlKey: at === 0, bubbles: true, cancelable: true }));
      await Promise.resolve();
    }
  });
  await expect(page.getByRole('dialog').getByRole('combobox').first()).toHaveValue('xml');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('main').getByRole('checkbox')).not.toBeChecked();
});

test('recent items leave with the first key, not when the search answers', async ({ open, server }) => {
  server.write([atom('note', 'note', { name: 'Recent' })]);
  const { page } = await open();
  await page.keyboard.press('Control+k');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('option', { name: /^Recent/ })).toBeVisible();
  const shown = await dialog.evaluate(async (element) => {
    document.execCommand('insertText', false, 'zzz');
    await Promise.resolve();
    return element.textContent;
  });
  expect(shown).not.toContain('Recent');
});
