import { expect } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

const NAME = '<img src=x> & <b>bold</b>';

/** Loads the page again, after it has saved what it saves at a quit. Gives the picture that it showed first, if any. */
async function pictureAfterReload({ page, electron, rows }, { saves = true, search = undefined } = {}) {
  if (saves) {
    await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.send('event', 'app.quitting'),
    );
    await page.waitForFunction(() => Object.keys(localStorage).some((key) => key.startsWith('first-screen')));
  }
  if (search) await page.evaluate((query) => history.replaceState(null, '', query + location.hash), search);
  await page.reload();
  await expect(page.locator('#root > :not([inert]) main')).toBeVisible();
  await expect(rows).toHaveCount(2);
  return page.evaluate(() => globalThis.picture);
}

test('the list at quit is painted first, once, and only by a launch of the same kind', async ({ open, server }) => {
  server.write([atom('a', 'task', { name: NAME }), atom('b', 'task', { name: 'Plain' })]);
  const app = await open();
  await app.page.addInitScript(() => {
    new MutationObserver(() => {
      const main = document.querySelector('#root > [inert] main');
      globalThis.picture ??= main && {
        rows: [...main.querySelectorAll('li')].map(({ textContent, style }) => [textContent, style.top]),
        filters: [...main.querySelectorAll('select')].map(({ value }) => value),
      };
    }).observe(document, { childList: true, subtree: true });
  });
  await app.openList('Tasks');
  await expect(app.rows).toHaveCount(2);
  const onScreen = await app.main.evaluate((main) => ({
    rows: [...main.querySelectorAll('li')].map(({ textContent, style }) => [textContent, style.top]),
    filters: [...main.querySelectorAll('select')].map(({ value }) => value),
  }));
  expect(onScreen.rows.join()).toContain(NAME);

  expect(await pictureAfterReload(app)).toEqual(onScreen);
  expect(await pictureAfterReload(app, { saves: false })).toBeNull();
  expect(await pictureAfterReload(app, { search: '?launch=another' })).toBeNull();

  await app.main.getByLabel('Status').selectOption('any');
  expect(await pictureAfterReload(app)).toBeNull();

  await app.quit();
  await expect((await open()).heading).toHaveText('Tasks');
});
