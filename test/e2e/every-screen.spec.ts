import { readFileSync } from 'node:fs';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { expect, expectAccessible, test } from '../support/app.ts';
import { command } from '../support/keyboard.ts';

const LOOKS = [
  { theme: 'light', width: 1400 },
  { theme: 'dark', width: 800 },
];
const ROUTES = [
  '/home',
  '/capture',
  '/inbox',
  '/errands',
  '/errands/new',
  '/computer',
  '/irene',
  '/list/tasks',
  '/list/all',
  '/unsent',
  '/settings',
];

/** Each opens on its route by a button, or by the palette's command with that label. */
const dialogsOf = ({ session, task }) => [
  { route: '/errands/new', button: 'Browse…', shows: 'Worklyn Sample' },
  { route: '/settings', button: 'Sign in to a server', shows: 'Server address' },
  { route: '/settings', button: 'Add an Irene agent', shows: 'Address' },
  { route: session, button: 'Workspace files', shows: 'No files yet' },
  { route: '/irene', button: 'Ask before tools run', shows: 'Run unattended' },
  { route: task, button: 'Hand to an agent', shows: 'Start errand' },
  { route: task, button: 'Ask about this', shows: 'the server’s model' },
  { route: '/home', label: 'New task', shows: 'Create task' },
  { route: '/home', label: 'Accept an invite', shows: 'Invite link' },
];

/** The newest sample atom of each type that has a view of its own. */
async function sampleRoutes({ url, tokenFile }) {
  const headers = { authorization: `Bearer ${readFileSync(tokenFile, 'utf8')}` };
  const { atoms } = (await listAtoms((path) => fetch(url + path, { headers }), { limit: 200 })).value;
  return ['task', 'note', 'project', 'person', 'room', 'file'].map(
    (type) => `/atom/${atoms.find((atom) => atom.type === type).id}`,
  );
}

// Screenshots land in test-results/, to be looked at.
test('every screen and dialog fits, passes axe and raises no error, in both themes and widths', async ({
  launch,
}, testInfo) => {
  test.slow();
  const app = await launch({ args: ['--local'] });
  const { page } = app;
  const errors = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  await expect.poll(app.status).toMatchObject({ device: { live: true }, replica: { state: 'live' } });
  await page.getByRole('button', { name: 'Report on this folder' }).click();
  await expect(page.getByRole('status', { name: 'Status' })).toHaveText('Done');
  const run = new URL(page.url()).hash.slice(1);
  await page.getByRole('link', { name: /Local Irene/ }).click();
  await page.getByRole('textbox', { name: 'Message' }).fill('Write plan.txt: First, measure.');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Allow', exact: true })).toBeVisible();
  const session = new URL(page.url()).hash.slice(1);
  const samples = await sampleRoutes((await app.status()).local);

  async function inspect(shown, name) {
    await expectAccessible(page);
    const { scrollWidth, clientWidth } = await shown.evaluate(({ scrollWidth, clientWidth }) => ({
      scrollWidth,
      clientWidth,
    }));
    expect(scrollWidth).toBe(clientWidth);
    await page.screenshot({ path: testInfo.outputPath(`${name}.png`) });
  }

  for (const { theme, width } of LOOKS) {
    await app.call('app.setPreferences', { theme });
    await app.onWindow('setContentSize', width, 800);
    for (const [index, route] of [...ROUTES, run, session, ...samples].entries()) {
      await test.step(`${route}, ${theme}`, async () => {
        await app.go(route);
        await expect(page.getByRole('heading', { level: 1 }).first()).toBeVisible();
        await inspect(page.getByRole('main'), `${theme}-${String(index).padStart(2, '0')}`);
      });
    }
    for (const [index, { route, button, label, shows }] of dialogsOf({ session, task: samples[0] }).entries()) {
      await test.step(`${button ?? label}, ${theme}`, async () => {
        await app.go(route);
        await (button ? page.getByRole('button', { name: button }).click() : command(page, label));
        await expect(page.getByRole('dialog')).toContainText(shows);
        await inspect(page.getByRole('dialog'), `${theme}-dialog-${index}`);
        await page.keyboard.press('Escape');
      });
    }
  }
  expect(errors).toEqual([]);
});
