import { test as base, expect, worklynEnv } from './app.ts';

/** The calendar day that is `days` from now, as a task's due date. */
export function dueIn(days) {
  const date = new Date();
  date.setDate(date.getDate() + days);
  return { year: date.getFullYear(), month: date.getMonth() + 1, day: date.getDate() };
}

/** One write for `server.write`. */
export const atom = (id, type, set, join = undefined) => ({ id, type, set, join });

export function screensOf(app) {
  const { page } = app;
  const main = page.getByRole('main');
  return {
    ...app,
    main,
    rows: main.locator('li[data-index] a'),
    heading: main.getByRole('heading', { level: 1 }),
    syncState: page.getByLabel('Sync state'),
    section: (name) => main.getByRole('region', { name, exact: true }),
    field: (name) => main.getByRole('textbox', { name, exact: true }),
    openList: (name) =>
      page.getByRole('navigation', { name: 'Sidebar' }).getByRole('link', { name, exact: true }).click(),
    async openAtom(id) {
      await app.go(`/atom/${encodeURIComponent(id)}`);
      await expect(main.getByRole('navigation', { name: 'Breadcrumbs' })).toBeVisible();
    },
    async chooseAction(name) {
      await main.getByRole('button', { name: 'More actions' }).click();
      await page.getByRole('menuitem', { name }).click();
    },
    /** Types into the palette or a picker, once it is open. */
    find: (text) => page.getByRole('dialog').getByRole('combobox').first().fill(text),
  };
}

/** `open` starts the app on the test server, through the proxy, and waits for that sync state. */
export const test = base.extend({
  open: async ({ launch, server, proxy }, use) => {
    const errors = [];
    await use(async (state = /Live/) => {
      const app = screensOf(await launch({ env: worklynEnv(proxy.url, server.account) }));
      app.page.setDefaultTimeout(40_000);
      app.page.on('pageerror', (error) => errors.push(error));
      await expect(app.syncState).toHaveText(state, { timeout: 90_000 });
      return app;
    });
    expect(errors).toEqual([]);
  },
});
