import { expect, expectAccessible } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

test('a delete asks about text written meanwhile, and is restored whole after a restart', async ({
  open,
  server,
  proxy,
}) => {
  server.write([
    atom('plan', 'task', { name: 'Plan', content: 'First' }),
    atom('step', 'task', { name: 'Step', parent: 'plan' }),
    atom('other', 'note', { name: 'Other' }),
  ]);
  const app = await open();
  await app.openAtom('plan');
  proxy.setOffline(true);
  await app.chooseAction('Delete');
  await expect.poll(app.status).toMatchObject({ unsent: 1 });
  server.write([atom('step', 'task', { content: 'Written elsewhere' }), atom('other', 'note', { deleted: true })]);
  proxy.setOffline(false);
  await app.wake();
  await expect.poll(app.notifications).toMatchObject([{ body: expect.stringMatching(/written elsewhere, in “Step”/) }]);
  await app.openAtom('plan');
  await expect(app.section('Not sent')).toContainText('would remove text');
  await expect(app.section('Not sent').getByRole('button')).toHaveText(['Keep it', 'Delete anyway']);
  await expectAccessible(app.page);
  expect(server.atom('plan').deleted).toBeUndefined();
  await app.main.getByRole('button', { name: 'Delete anyway' }).click();
  await expect.poll(() => server.atom('plan').deleted).toBe(true);
  await app.quit();

  const again = await open();
  await again.openList('Recently deleted');
  await expect(again.main.getByRole('group')).toHaveText([/Plan/, /Other/]);
  await expectAccessible(again.page);
  await again.main.getByRole('group', { name: 'Plan' }).getByRole('button', { name: 'Restore' }).click();
  await expect(again.main.getByRole('group')).toHaveText([/Other/]);
  await again.openAtom('step');
  await expect(again.main).toContainText('Written elsewhere');
});

test('the page says what is not sent and why, and offers the way out', async ({ open, server, proxy }) => {
  server.write([atom('task', 'task', { name: 'Chore', content: 'One' })]);
  const { main, page, heading, field, section, openAtom, wake, status } = await open();
  const type = async (text) => {
    await main.getByRole('button', { name: 'Edit description' }).press('Enter');
    await field('Description').fill(text);
  };
  await openAtom('task');

  await test.step('a 5 MB paste is not called saved, and taking it out sends the rest', async () => {
    await type(`One two\n${'x'.repeat(5 * 2 ** 20)}`);
    await expect(section('Not sent')).toContainText(/at most|large/i);
    await expect(main.getByRole('link', { name: 'Not sent' })).toBeVisible();
    await expect(main.getByText('Saved', { exact: true })).toBeHidden();
    await field('Description').fill('One two');
    await expect.poll(() => server.atom('task').content).toBe('One two');
    await expect(section('Not sent')).toBeHidden();
    await expect(main.getByText('Saved', { exact: true })).toBeVisible();
    await page.keyboard.press('Escape');
  });

  await test.step('text typed into an item that was deleted elsewhere becomes a new one', async () => {
    proxy.setOffline(true);
    await type('One two three');
    await expect.poll(status).toMatchObject({ unsent: 1 });
    server.write([atom('task', 'task', { deleted: true })]);
    proxy.setOffline(false);
    await wake();
    await expect(heading).toHaveText('Not found');
    await main.getByRole('button', { name: 'Save as a new item' }).click();
    await expect(heading).toHaveText('Chore');
    await expect(main).toContainText('One two three');
    await expect.poll(status).toMatchObject({ unsent: 0 });
  });
});

test('a change that needs a refused one says that it waits, and goes once that is retried', async ({
  open,
  server,
}) => {
  server.write([atom('shelf', 'task', { name: 'Shelf' }), atom('shelf', 'task', { deleted: true })]);
  const app = await open();
  const edits = [
    { key: 'box', isNew: true, patch: atom('box', 'task', { name: 'Box', parent: 'shelf' }) },
    { key: 'lid', isNew: true, patch: atom('lid', 'note', { name: 'Lid', parent: 'box' }) },
  ];
  await app.call('outbox.queue', { workspaceId: (await app.state('workspaces')).shownId, edits });
  await app.go('/unsent');
  await expect(app.main.getByRole('group', { name: 'New note' })).toContainText('Waits for a refused change');
  server.write([atom('shelf', 'task', { deleted: false })]);
  await app.main.getByRole('group', { name: 'New task' }).getByRole('button', { name: 'Retry' }).click();
  await expect.poll(() => server.atom('lid')?.parent).toBe('box');
});
