import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { test } from '../support/signed-in.ts';

const task = (id, set) => ({ id, type: 'task', set });

test('200 offline edits outlast a kill, a wiped IndexedDB and another account, and arrive once', async ({
  signIn,
  server,
  proxy,
  machine,
}) => {
  const ids = range(50).map((n) => `t${n}`);
  server.write(ids.map((id) => task(id, { name: 'Old', status: 'todo' })));
  const head = server.head();
  let app = await signIn();
  proxy.setOffline(true);
  for (const id of ids) {
    await app.queue([{ patch: task(id, { name: `Renamed ${id}` }), base: { name: 'Old' } }]);
    await app.queue([{ patch: task(id, { status: 'done' }) }]);
    await app.queue([{ patch: task(`sub-${id}`, { name: `Subtask of ${id}`, parent: id }), isNew: true }]);
    await app.queue([{ patch: task(`sub-${id}`, { status: 'doing' }) }]);
  }
  await app.kill();

  rmSync(join(machine.profile, 'chromium', 'IndexedDB'), { recursive: true });
  proxy.setOffline(false);
  const other = server.addAccount();
  app = await signIn({ account: other });
  await app.quit();
  expect(server.head(other.userId)).toBe(0);

  proxy.setOffline(true);
  app = await signIn({ replica: 'offline' });
  await app.expectUnsent(200);
  await app.page.getByRole('link', { name: 'Unsent 200' }).click();
  await expect(app.page.getByRole('group', { name: 'Rename task' }).first()).toContainText('Renamed t0');
  await expect(app.page.getByText('The server cannot be reached')).toBeVisible();

  proxy.inject('POST /sync', { kind: 'lose-answer' }, 1);
  proxy.setOffline(false);
  await app.wake();
  await expect(app.page.getByText('Everything is sent')).toBeVisible();
  expect(server.head() - head).toBe(200);
  for (const id of ids) {
    expect(server.atom(id)).toMatchObject({ name: `Renamed ${id}`, status: 'done' });
    expect(server.atom(`sub-${id}`)).toMatchObject({ parent: id, status: 'doing' });
  }
  await expect.poll(async () => (await app.call('outbox.pending', { workspaceId: app.workspaceId })).edits).toEqual([]);
  expect((await app.status()).replica.atoms).toBe(100);
});

test('a refused edit is announced once, and can be copied, retried and discarded; a conflict keeps both', async ({
  signIn,
  server,
  proxy,
}) => {
  const owner = server.addAccount();
  server.write([task('a', { name: 'Budget', content: 'old' }), task('b', { name: 'Roadmap' })], owner.userId);
  for (const id of ['a', 'b']) server.share(id, server.account.userId, 'viewer');
  server.write([task('mine', { name: 'Launch plan', content: 'Ship in May' })]);
  const app = await signIn();
  const { page } = app;
  proxy.setOffline(true);
  await app.queue([
    { patch: task('a', { content: 'Cut travel by a third' }), base: { content: 'old' } },
    { patch: task('b', { status: 'done' }) },
    { patch: task('mine', { content: 'Ship in June' }), base: { content: 'Ship in May' } },
    { patch: task('a', { status: 'doing' }) },
  ]);
  server.write([task('mine', { content: 'Ship in July' })]);
  proxy.setOffline(false);
  await app.wake();
  await expect
    .poll(app.notifications)
    .toMatchObject([
      { title: 'Not sent: Edit task' },
      { title: 'Not sent: Mark task as done' },
      { title: 'Not sent: Mark task as doing' },
    ]);

  await app.clickNotification(0);
  const edit = page.getByRole('group', { name: 'Edit task' });
  await expect(edit).toHaveAttribute('aria-current', 'true');
  await expect(page.getByRole('region', { name: 'Both versions kept' })).toContainText('Ship in July');
  await expectAccessible(page);
  await edit.getByRole('button', { name: 'Copy the text' }).click();
  await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('Cut travel by a third');

  server.share('a', server.account.userId, 'editor');
  await edit.getByRole('button', { name: 'Retry' }).click();
  await page.getByRole('group', { name: 'Mark task as doing' }).getByRole('button', { name: 'Retry' }).click();
  await page.getByRole('group', { name: 'Mark task as done' }).getByRole('button', { name: 'Discard' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByText('Everything is sent')).toBeVisible();
  expect(server.atom('a')).toMatchObject({ content: 'Cut travel by a third', status: 'doing' });
  expect(server.atom('b').status).toBeUndefined();
  expect(await app.notifications()).toHaveLength(3);
});

test('text typed against a remote change keeps both, and the history can bring either back', async ({
  signIn,
  server,
  proxy,
}) => {
  server.write([task('a', { name: 'Launch plan', content: 'Ship in May' })]);
  const app = await signIn();
  const { page } = app;
  await app.go('/atom/a');
  const release = proxy.hold('GET /atoms/a');
  await page.getByRole('textbox', { name: 'Title' }).fill('Our plan');
  server.write([task('a', { name: 'Their plan' })]);
  release();
  await page.keyboard.press('Enter');
  await expect(page.getByText('Both versions are kept')).toBeVisible();
  await expect(page.getByRole('link', { name: 'Other title of “Our plan”' })).toBeVisible();

  await page.getByRole('button', { name: 'Text history' }).click();
  await expect(page.getByRole('dialog').getByRole('blockquote')).toHaveText(['Their plan', 'Our plan', 'Launch plan']);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Use this version' }).first().click();
  await expect.poll(() => server.atom('a').name).toBe('Their plan');
  expect((await app.state('outbox'))[app.workspaceId].conflicts).toBe(1);
});

test('quick capture checks limits, queues offline with its file, and links what was remembered', async ({
  signIn,
  server,
  proxy,
}) => {
  server.write([{ id: 'found', type: 'note', set: { name: 'Parking' } }]);
  const app = await signIn();
  const { page } = app;
  const { shortcut } = await app.state('capture');
  expect(await app.electron.evaluate(({ globalShortcut }, keys) => globalShortcut.isRegistered(keys), shortcut)).toBe(
    true,
  );
  const tray = await app.watchTray();
  await app.call('computer.change', { paused: true });
  await expect.poll(tray.labels).toContain('Quick capture…');
  await app.onWindow('close');
  await tray.click('Quick capture…');
  const message = page.getByRole('textbox', { name: 'Message' });
  await expect(message).toBeFocused();
  expect(await app.onWindow('isVisible')).toBe(true);
  await message.blur();
  await tray.click('Quick capture…');
  await expect(message).toBeFocused();

  proxy.setOffline(true);
  await message.fill('x'.repeat(16_001));
  await message.press('Control+Enter');
  await expect(page.getByRole('alert')).toContainText('at most 16,000 characters');
  await message.fill('Where did I park?');
  await page.getByLabel('Subject').fill(' Car ');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toBeHidden();
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'ticket.txt', mimeType: 'text/plain', buffer: Buffer.from('Level 3') });
  await message.press('Control+Enter');
  await expect(page.getByText('Waiting to send')).toBeVisible();
  await expect(message).toHaveValue('');

  const results = [{ id: 'found', name: 'Parking', snippet: 'Level 3, bay 12', score: 1 }];
  proxy.inject('POST /message', { kind: 'lose-answer' }, 1);
  proxy.inject('POST /message', { kind: 'rewrite', rewrite: (answer) => ({ ...answer, results }) });
  proxy.setOffline(false);
  await app.wake();
  await expect(page.getByRole('link', { name: 'Parking' })).toHaveAttribute('href', '#/atom/found');
  await expectAccessible(page);
  const sent = proxy.seen('POST /message');
  expect(new Set(sent.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  expect(JSON.parse(sent.at(-1).body)).toEqual({
    subject: 'Car',
    message: 'Where did I park?',
    attachment: [{ name: 'ticket.txt', type: 'text/plain', data: btoa('Level 3') }],
  });
});

test('Settings copies the local workspace into the account once, without the sample', async ({ signIn, server }) => {
  const app = await signIn();
  await app.call('workspaces.openLocal', { sample: true });
  const local = (await app.state('workspaces')).all.find(({ kind }) => kind === 'local');
  const edits = [{ key: 'key', isNew: true, patch: task('local', { name: 'Made before signing in' }) }];
  await app.call('outbox.queue', { workspaceId: local.id, edits });
  await app.expectUnsent(0);
  await app.go('/settings');
  for (const outcome of ['Copying 1 item.', 'There is nothing new to copy.']) {
    await app.page.getByRole('button', { name: 'Copy into this account…' }).click();
    await app.page.getByRole('dialog').getByRole('button', { name: 'Copy' }).click();
    await expect(app.page.getByText(outcome)).toBeVisible();
  }
  await app.expectUnsent(0);
  expect((await listAtoms(server.account.transport, {})).value.atoms).toMatchObject([
    { name: 'Made before signing in' },
  ]);
});
