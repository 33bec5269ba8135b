import { expect, test, worklynEnv } from '../support/app.ts';

test('the list on screen at quit is drawn at the next start, then gives way to the replica', async ({
  launch,
  server,
}) => {
  server.write([{ id: 'note', type: 'note', set: { name: 'As it was' } }]);
  const open = () => launch({ env: worklynEnv(server.url, server.account) });
  const first = await open();
  await expect.poll(first.status).toMatchObject({ replica: { state: 'live' } });
  await first.go('/list/notes');
  await expect(first.page.getByRole('link', { name: 'As it was' })).toBeVisible();
  await first.quit();

  server.write([{ id: 'note', type: 'note', set: { name: 'As it is' } }]);
  const { page } = await open();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Notes');
  await expect(page.getByRole('main').getByRole('listitem')).toHaveText([/^As it is/]);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('As it');
});
