import { range } from 'es-toolkit';
import { createMachine, expect, expectAccessible, launchApp, worklynEnv } from '../support/app.ts';
import { atom, test as base, screensOf } from '../support/browsing.ts';

/** `other` is the app on a second computer. */
const test = base.extend({
  other: async ({ server, proxy }, use) => {
    const machine = createMachine();
    const app = screensOf(await launchApp(machine, { env: worklynEnv(proxy.url, server.account) }));
    await use(app);
    await app.quit();
    machine.remove();
  },
});

async function editAt(app, position) {
  await app.openAtom('note');
  await app.main.getByRole('button', { name: 'Edit text' }).press('Enter');
  await app.field('Text').evaluate((field, at) => field.setSelectionRange(at, at), position);
}

test('two apps type in one note, their saves cross, and both end with one text', async ({
  open,
  other,
  server,
  proxy,
}) => {
  server.write([atom('note', 'note', { name: 'Plan', content: 'First:\n\nSecond:\n\nShip in May.' })]);
  const content = () => server.atom('note').content;
  const one = await open();
  const apps = [one, other];
  await editAt(one, 'First:'.length);
  await editAt(other, 'First:\n\nSecond:'.length);

  await test.step('each has checked the old text before either writes', async () => {
    const release = proxy.hold('POST /sync');
    await one.page.keyboard.type(' al');
    await other.page.keyboard.type(' be');
    await expect.poll(() => proxy.seen('POST /sync').length).toBe(2);
    release();
  });

  const [mine, theirs] = ['a', '会'].map((letter) =>
    range(12)
      .map((n) => ` ${letter}${n}`)
      .join(''),
  );
  await Promise.all([
    one.page.keyboard.type(`pha${mine}`, { delay: 80 }),
    other.page.keyboard.type(`ta${theirs}`, { delay: 80 }),
  ]);
  const typed = `First: alpha${mine}\n\nSecond: beta${theirs}\n\nShip in May.`;
  for (const app of apps) await expect(app.field('Text')).toHaveValue(typed);
  await expect.poll(content).toBe(typed);
  for (const app of apps) await expect(app.section('Inside')).toHaveCount(0);

  await test.step('a true clash is shown on both, and settled on either', async () => {
    proxy.setOffline(true);
    await one.field('Text').fill(typed.replace('May', 'June'));
    await other.field('Text').fill(typed.replace('May', 'July'));
    for (const app of apps) await expect.poll(async () => (await app.status()).unsent).toBe(1);
    proxy.setOffline(false);
    for (const app of apps) await app.wake();
    for (const app of apps) await expect(app.section('Inside').getByRole('link')).toHaveCount(1);
    const [kept, displaced] = content().includes('June') ? ['June', 'July'] : ['July', 'June'];
    const { page, main } = kept === 'June' ? other : one;
    await main.getByRole('button', { name: 'Compare' }).click();
    await expect(page.getByRole('dialog').locator('mark')).toHaveText([kept, displaced]);
    await expectAccessible(page);
    await page.getByRole('radio', { name: 'Use the other version' }).check();
    await page.getByRole('button', { name: 'Settle' }).click();
    await expect.poll(content).toBe(typed.replace('May', displaced));
    for (const app of apps) {
      await expect(app.main).not.toContainText('Both versions are kept');
      await expect
        .poll(async () => Object.values(await app.state('outbox')))
        .toMatchObject([{ conflicts: 0, unsent: 0 }]);
    }
  });
});
