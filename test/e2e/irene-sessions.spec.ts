import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible } from '../support/app.ts';
import { addHistory, test } from '../support/irene-app.ts';
import { ScriptedIrene } from '../support/scripted-irene.ts';

/** Stands in for the user at the save dialog, and keeps what the dialog proposed. */
async function saveAs(electron, filePath) {
  await electron.evaluate(({ dialog }, chosen) => {
    dialog.showSaveDialog = async ({ defaultPath }) => {
      globalThis.proposedPath = defaultPath;
      return { canceled: false, filePath: chosen };
    };
  }, filePath);
  return () => electron.evaluate(() => globalThis.proposedPath);
}

test('files go up and come down; a session is exported, compacted and deleted', async ({ irene, start, machine }) => {
  const { page, field, log, button, electron, send } = await start();
  const act = (name) =>
    button('Session actions')
      .click()
      .then(() => page.getByRole('menuitem', { name }).click());
  const give = (how, name, size = 3) =>
    field.evaluate(
      (target, given) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(given.size)], given.name));
        const fields = { bubbles: true, dataTransfer: data, clipboardData: data };
        target.dispatchEvent(
          given.how === 'drop' ? new DragEvent('drop', fields) : new ClipboardEvent('paste', fields),
        );
      },
      { how, name, size },
    );

  await field.fill('Compare');
  await give('drop', 'film.mp4', 25 * 2 ** 20 + 1);
  await expect(page.getByRole('alert')).toContainText('film.mp4 is over the limit of 25 MB.');
  await button('Dismiss').click();
  expect(irene.sessions.size).toBe(0);
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'picked.txt', mimeType: 'text/plain', buffer: Buffer.from('Picked é') });
  await expect(field).toHaveValue('Compare picked.txt ');
  await give('drop', 'dropped.bin');
  await give('paste', 'pasted.bin');
  const [session] = irene.sessions.values();
  await expect.poll(() => [...session.files.keys()].sort()).toEqual(['dropped.bin', 'pasted.bin', 'picked.txt']);
  expect(irene.bodiesSentTo('/files')).toHaveLength(3);

  session.files.set('../../.profile', Buffer.from('From the agent'));
  const saved = join(machine.folder, 'chosen');
  const proposed = await saveAs(electron, saved);
  await button('Workspace files').click();
  await button('Save ../../.profile').click();
  await expect(() => expect(readFileSync(saved, 'utf8')).toBe('From the agent')).toPass();
  expect((await proposed()).replace('/Downloads', '')).toBe(join(machine.home, 'profile'));
  await button('picked.txt').click();
  await expect(page.getByRole('dialog')).toContainText('Picked é');
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await send('Sum it up');
  session.emit('content', { text: '**Short.**' });
  session.emit('done');
  await expect(page.getByRole('meter', { name: 'Context used' })).toHaveAttribute('value', '3000');
  await expect(page.getByRole('heading', { name: 'Sum it up' })).toBeVisible();
  await act('Export as Markdown');
  await expect
    .poll(() => readFileSync(saved, 'utf8'))
    .toBe('# Sum it up\n\n## You\n\nSum it up\n\n## Agent\n\n**Short.**\n');
  await button('Dismiss').click();
  await act('Compact');
  await button('Compact').click();
  await expect(log.getByRole('article')).toHaveText([/^A summary of the history/]);
  await button('Dismiss').click();
  await act('Delete');
  await button('Delete').click();
  await expect(page.getByText('No sessions yet')).toBeVisible();
  expect(irene.sessions.size).toBe(0);
});

test('after a restart with no network, sessions are listed, found and read, and the draft is there', async ({
  irene,
  start,
}) => {
  const unopened = irene.addSession('Minutes');
  unopened.record('assistant', { text: 'La Réunion budgétaire, 明天的会议记录.' });
  addHistory(unopened, 40);
  const drafted = irene.addSession('Plans');
  irene.parked = [
    { tool_name: 'send_mail', status: 'pending', session_id: drafted.id, created_at: '2026-06-28T10:00:00Z' },
  ];
  const search = async ({ page }, text) => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('dialog').getByRole('combobox').first().fill(text);
    return page.getByRole('option', { name: /Minutes/ });
  };

  const app = await start();
  await app.page.getByRole('region', { name: 'Parked approvals' }).getByRole('link', { name: 'send_mail' }).click();
  await expect(app.page.getByRole('heading', { name: 'Plans' })).toBeVisible();
  await app.field.fill('Half a thought');
  await expect(async () => {
    await app.page.keyboard.press('Escape');
    await expect(await search(app, '会议')).toBeVisible({ timeout: 3000 });
  }).toPass({ timeout: 30_000 });
  await app.quit();
  irene.goOffline();

  const again = await start();
  await expect(again.page.getByRole('link', { name: 'send_mail' })).toBeVisible();
  await expectAccessible(again.page);
  await again.page.getByRole('link', { name: 'Plans' }).click();
  await expect(again.field).toHaveValue('Half a thought');
  await again.field.press('Enter');
  await expect(again.page.getByRole('alert')).toContainText('cannot be reached');
  await expect(again.field).toHaveValue('Half a thought');

  const hit = await search(again, 'REUN budg');
  await expect(hit.locator('mark')).toHaveText(['Réun', 'budg']);
  await hit.click();
  await expect(again.log.getByText('La Réunion')).toBeInViewport();
  await again.button('Jump to latest').click();
  await expect(again.log.getByText('Answer 39.')).toBeInViewport();
  await expect(again.page.getByText('This is the copy saved on this computer.')).toBeVisible();
  await irene.listen();
  await again.button('Try again').click();
  await expect(again.page.getByText('This is the copy saved on this computer.')).toBeHidden();
});

test('a user signs in to an agent by emailed code, and a newcomer gets a real approval from the local one', async ({
  start,
}) => {
  const { page, button, log, send, state, electron } = await start();
  const users = await new ScriptedIrene('users').listen();
  try {
    await button('Add an Irene agent').click();
    await page.getByLabel('Address').fill(` ${users.url}/ `);
    await page.keyboard.press('Enter');
    await page.getByLabel('Email', { exact: true }).fill('user@example.test');
    await page.keyboard.press('Enter');
    await page.getByLabel('Code', { exact: true }).fill(ScriptedIrene.CODE);
    await expectAccessible(page);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toBeHidden();
    await send('Hello');
    expect(users.bodiesSentTo('/stream')).toHaveLength(1);
    expect(JSON.stringify(await state('ireneAgents'))).not.toMatch(/iru_|deploy-key/);
    await page.getByRole('main').getByRole('link', { name: 'Support Desk' }).click();
    await button('Agent actions').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    await button('Remove').click();
    await expect(page.getByRole('link', { name: 'Support Desk' })).toHaveCount(1);
  } finally {
    users.goOffline();
  }

  await page.getByRole('link', { name: 'Local Irene' }).click();
  await page.getByRole('button', { name: /^Write hello\.txt/ }).click();
  await expect(button('Allow')).toBeVisible();
  const asked = await electron.evaluate(
    ({ app, dialog }) =>
      new Promise((resolve) => {
        dialog.showMessageBox = async (question) => {
          resolve(question.detail);
          return { response: 0 };
        };
        app.quit();
      }),
  );
  expect(asked).toContain('quitting stops it');
  await button('Allow').click();
  await expect(log).toContainText('Allowed');
  await expect(button('Stop')).toBeHidden();
  await button('Workspace files').click();
  await button('hello.txt').click();
  await expect(page.getByRole('dialog')).toContainText('Hello from Worklyn Companion');
});

test('deleting a session erases the edits to a reply that was to be run as an errand', async ({ irene, start }) => {
  const session = irene.addSession('Plans');
  addHistory(session, 1);
  const { page, button, log } = await start(session);
  const stored = () => page.evaluate(async () => JSON.stringify(await globalThis.companion.call('drafts.all')));
  await log.getByText('Answer 0.').hover();
  await button('Run as an errand…').click();
  await page.getByLabel('Prompt').fill('An edited reply');
  await page.keyboard.press('Escape');
  expect(await stored()).toContain('An edited reply');

  await button('Session actions').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button('Delete').click();
  await expect.poll(stored).not.toContain('An edited reply');
});

test('files and an Enter that come while a session is being made make no second one', async ({ irene, start }) => {
  const { field } = await start();
  await field.fill('Compare');
  await field.evaluate(async (target) => {
    for (const name of ['one.txt', 'two.txt']) {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([name], name));
      target.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData }));
      await Promise.resolve();
    }
    target.form.requestSubmit();
  });
  await expect(field).toHaveValue(/^Compare( (one|two)\.txt){2} $/);
  expect([...irene.sessions.values()].map(({ files }) => files.size)).toEqual([2]);
  expect(irene.bodiesSentTo('/stream')).toEqual([]);
});

test('a file that is picked while the first message is on its way goes to the same session', async ({
  irene,
  start,
}) => {
  const { page, field } = await start();
  const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
  irene.beforeAnswering = async (path) => {
    if (path !== '/stream') return;
    asked.resolve();
    await released.promise;
  };
  await field.fill('Compare');
  await field.press('Enter');
  await asked.promise;
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'late.txt', mimeType: 'text/plain', buffer: Buffer.from('Late') });
  await expect(field).toHaveValue('Compare late.txt ');
  released.resolve();
  await expect(field).toHaveValue(/^ ?late.txt $/);
  expect([...irene.sessions.values()].map(({ name, files }) => [name, files.size])).toEqual([['Compare', 1]]);
});
