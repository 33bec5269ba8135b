import { CHANNELS } from '#shared/ipc/bridge.ts';
import { expect } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

/** Stands between the page and the outbox as a disk would: `slow` holds every write, and `full` refuses it. */
async function takeOverDisk(electron) {
  await electron.evaluate(({ ipcMain }, channel) => {
    const answer = ipcMain._invokeHandlers.get(channel);
    ipcMain._invokeHandlers.set(channel, async (event, name, input) => {
      if (name !== 'outbox.queue') return answer(event, name, input);
      await globalThis.disk?.ready.promise;
      if (globalThis.disk?.state === 'full') return { value: { ok: false, code: 'disk', error: 'The disk is full.' } };
      return answer(event, name, input);
    });
  }, CHANNELS.call);
  return (state) =>
    electron.evaluate((_, next) => {
      globalThis.disk?.ready.resolve();
      globalThis.disk = { state: next, ready: Promise.withResolvers() };
      if (next !== 'slow') globalThis.disk.ready.resolve();
    }, state);
}

test('typed text survives a remote change, a failed write, leaving, hiding and quitting', async ({ open, server }) => {
  server.write([atom('note', 'note', { name: 'Draft', content: 'One' }), atom('task', 'task', { name: 'Chore' })]);
  const app = await open();
  const { page, main, heading, field, section, openAtom, openList } = app;
  const { keyboard } = page;
  const content = () => server.atom('note').content;
  const saved = main.getByText('Saved', { exact: true });
  const setDisk = await takeOverDisk(app.electron);

  async function typeInNote(text) {
    await openAtom('note');
    await main.getByRole('button', { name: 'Edit text' }).press('Enter');
    await keyboard.type(text);
  }

  await test.step('a remote change of the words being typed leaves the field alone, and both are kept', async () => {
    await typeInNote(' tw');
    await expect.poll(content).toBe('One tw');
    await setDisk('slow');
    await keyboard.type('o');
    server.write([atom('note', 'note', { name: 'Retitled', content: 'One twice' })]);
    await expect(heading).toHaveText('Retitled');
    await keyboard.type(' three');
    await expect(field('Text')).toHaveValue('One two three');
    await setDisk('well');
    await expect.poll(content).toBe('One two three');
    await expect(main).toContainText('Both versions are kept');
    await expect(section('Inside').getByRole('link')).toHaveText([/Other version.*twice/]);
  });

  await test.step('an edit shows at once, and is called saved only when it is on disk', async () => {
    await openAtom('task');
    await expect(saved).toBeVisible();
    await setDisk('slow');
    await main.getByLabel('Done: Chore').click();
    await expect(main.getByLabel('Status')).toHaveValue('done');
    await expect(main).toContainText('Saving…');
    await setDisk('well');
    await expect(saved).toBeVisible();
  });

  await test.step('a full disk loses no text', async () => {
    await setDisk('full');
    await field('Write a message').fill('Keep me');
    await keyboard.press('Enter');
    await expect(page.getByRole('alert')).toContainText('Not saved. The disk is full.');
    await expect(field('Write a message')).toHaveValue('Keep me');
    await expect(main.getByRole('article')).toHaveCount(0);
    await typeInNote(' four');
    await openList('Notes');
    await openAtom('note');
    await expect(main).toContainText('One two three four');
    await expect(main.getByRole('button', { name: 'Not saved' })).toBeVisible();
    await app.electron.evaluate(({ app, dialog }) => {
      dialog.showMessageBox = async (...given) => {
        globalThis.asked = given.at(-1).detail;
        return { response: given.at(-1).cancelId };
      };
      app.quit();
    });
    await expect.poll(() => app.electron.evaluate(() => globalThis.asked)).toMatch(/could not be saved/);
    // Nobody presses anything: the save is tried again by itself.
    await setDisk('well');
    await expect.poll(content).toBe('One two three four');
  });

  await test.step('leaving and hiding', async () => {
    await typeInNote(' five');
    await app.go('/list/all');
    await expect.poll(content).toMatch(/five$/);
    await typeInNote(' six');
    await app.onWindow('close');
    await expect.poll(content).toMatch(/six$/);
    await app.onWindow('show');
  });

  // With its timers stopped, only the quit itself can save the page's last words.
  await page.evaluate(() => Object.assign(window, { setTimeout: () => 0 }) && undefined);
  await field('Text').pressSequentially(' seven');
  await app.quit();
  const again = await open();
  await expect.poll(content).toBe('One two three four five six seven');
  await again.openAtom('note');
  await expect(again.section('Inside').getByRole('link')).toHaveCount(1);
  await again.openAtom('task');
  await expect(again.field('Write a message')).toHaveValue('Keep me');
});

test('an IME’s Enter sends nothing, and other people’s markup does nothing', async ({ open, server, proxy }) => {
  const markup = `![chart](${proxy.url}/remote.png) <img src="${proxy.url}/remote.gif" onerror="window.ran=1"><script>window.ran=1</script>`;
  server.write([
    atom('task', 'task', { name: '<b>Plain</b>', content: markup }),
    atom('note', 'note', { content: markup }),
    atom('said', 'message', { parent: 'task', content: markup }),
  ]);
  const { page, main, heading, field, openAtom, status } = await open();
  for (const id of ['note', 'task']) {
    await openAtom(id);
    await expect(main).toContainText('chart (not loaded)');
    await expect(main.locator('img, script')).toHaveCount(0);
  }
  await expect(heading).toHaveText('<b>Plain</b>');
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(proxy.seen('/remote')).toEqual([]);

  const devtools = await page.context().newCDPSession(page);
  async function confirmComposition(input) {
    await input.focus();
    await devtools.send('Input.imeSetComposition', { text: 'かいぎ', selectionStart: 3, selectionEnd: 3 });
    await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await devtools.send('Input.insertText', { text: '会議' });
    await expect(input).toHaveValue(/会議/);
    await expect(input).toBeFocused();
  }
  for (const name of ['Add a subtask', 'Write a message']) await confirmComposition(field(name));
  for (const key of ['c', 'a', 'Control+k']) {
    await main.focus();
    await page.keyboard.press(key);
    await confirmComposition(page.locator('dialog [data-autofocus]'));
    await page.keyboard.press('Escape');
  }
  expect((await status()).unsent).toBe(0);
  expect([...proxy.seen('POST /sync'), ...proxy.seen('POST /chat')]).toEqual([]);
  await confirmComposition(field('Title'));
});
