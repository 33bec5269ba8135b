import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { sendMessage } from '#shared/worklyn/message-client.ts';
import { expect } from '../support/app.ts';
import { DAMAGE } from '../support/damage.ts';
import { test } from '../support/signed-in.ts';

const TRACES = ['trace-of-mail', 'trace-of-edit', 'trace-of-file', 'trace-of-message'];

function tracesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name)));
  return TRACES.filter((trace) => contents.some((bytes) => bytes.includes(trace)));
}

async function attach({ page }, name, text) {
  await page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
  await expect(page.getByRole('link', { name })).toBeVisible();
}

test('erasing leaves no mail, file or text history on disk, and all unsent work', async ({
  signIn,
  server,
  proxy,
  machine,
}) => {
  await sendMessage(server.account.transport, { message: 'trace-of-mail' }, 'first');
  server.write([{ id: 'task', type: 'task', set: { name: 'Paperwork' } }]);
  const retitle = (name) => [{ patch: { id: 'task', type: 'task', set: { name } } }];
  const first = await signIn();
  const { workspaceId } = first;
  const folder = join(machine.profile, 'workspaces', workspaceId);
  await first.go('/atom/task');
  await attach(first, 'sent.txt', 'trace-of-file');
  await first.queue(retitle('trace-of-edit'));
  const message = { to: [], subject: '', text: 'trace-of-message', attachments: [] };
  await first.call('outbox.queueMessage', { workspaceId, key: crypto.randomUUID(), message });
  await first.expectUnsent(0);
  await first.call('inbox.refresh', { workspaceId });
  await first.call('workspaces.signOut', { id: workspaceId, erase: false });
  await first.quit();
  expect(tracesIn(folder)).toEqual(TRACES);

  const second = await signIn();
  await second.go('/atom/task');
  proxy.setOffline(true);
  await attach(second, 'unsent.txt', 'Not sent yet');
  await second.queue(retitle('Unsent title'));
  await second.expectUnsent(2);
  await second.go('/settings');
  await second.page.getByRole('button', { name: 'Sign out' }).click();
  const question = second.page.getByRole('dialog');
  await expect(question).toContainText('2 changes have not reached the server');
  await question.getByLabel('Erase the offline copy').check();
  await question.getByRole('button', { name: 'Sign out' }).click();
  await expect.poll(async () => (await second.state('workspaces')).all).toEqual([]);
  expect(tracesIn(folder)).toEqual([]);
  await second.quit();

  proxy.setOffline(false);
  const third = await signIn();
  await third.expectUnsent(0);
  expect(server.atom('task').name).toBe('Unsent title');
  await third.go('/atom/task');
  await third.page.getByRole('link', { name: 'unsent.txt' }).click();
  await expect(third.page.getByText('Not sent yet')).toBeVisible();
});

test('erasing also removes the damaged copies that were set aside', async ({ signIn, machine }) => {
  const first = await signIn();
  const { workspaceId } = first;
  await first.queue([{ isNew: true, patch: { id: 'note', type: 'note', set: { name: 'trace-of-edit' } } }]);
  await first.call('drafts.set', { key: `${workspaceId}:capture`, text: 'trace-of-message' });
  await first.expectUnsent(0);
  await first.quit();
  const folder = join(machine.profile, 'workspaces', workspaceId);
  for (const file of [join(folder, 'outbox.sqlite'), join(machine.profile, 'drafts.sqlite')]) {
    const store = new DatabaseSync(file);
    store.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    store.close();
    DAMAGE.header(file);
  }

  const app = await signIn();
  const traces = () => [folder, join(machine.profile, 'damaged')].flatMap(tracesIn);
  await expect.poll(app.status).toMatchObject({ damaged: [{}, {}] });
  expect(traces()).toEqual(['trace-of-edit', 'trace-of-message']);
  await app.call('workspaces.signOut', { id: workspaceId, erase: true });
  expect(traces()).toEqual([]);
  expect(await app.status()).toMatchObject({ damaged: [] });
});

test('a refusal in a workspace that is not on screen opens that workspace', async ({ signIn, server }) => {
  server.write([{ id: 'theirs', type: 'note', set: { name: 'Theirs' } }], server.addAccount().userId);
  server.share('theirs', server.account.userId, 'viewer');
  const app = await signIn();
  await app.call('workspaces.openLocal', { sample: false });
  await expect.poll(async () => (await app.state('workspaces')).shownId).not.toBe(app.workspaceId);
  await app.queue([{ patch: { id: 'theirs', type: 'note', set: { content: 'Not mine to write' } } }]);
  await expect.poll(app.notifications).toHaveLength(1);
  await app.clickNotification(0);
  await expect(app.page.getByRole('group', { name: 'Edit note' })).toContainText('Not mine to write');
});
