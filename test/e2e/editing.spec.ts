import { expect, expectAccessible } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

const openId = (page) => decodeURIComponent(page.url().split('/atom/')[1]);

test('a day of work offline shows at once, and reaches the server', async ({ open, server, proxy }) => {
  const { page, main, rows, heading, section, field, find, openList, openAtom, chooseAction, wake } = await open();
  const { keyboard } = page;
  const dialog = page.getByRole('dialog');
  proxy.setOffline(true);

  async function create(type, name) {
    await keyboard.press('Control+k');
    await find(`new ${type}`);
    await keyboard.press('Enter');
    await expect(page.getByRole('dialog', { name: `New ${type}` })).toBeVisible();
    await keyboard.type(`${name}\n`);
    await expect(heading).toHaveText(name.trim());
    return openId(page);
  }
  async function add(label, text) {
    await field(label).fill(text);
    await keyboard.press('Enter');
  }
  async function pick(key, text) {
    await main.focus();
    await keyboard.press(key);
    await find(text);
    await keyboard.press('Enter');
  }

  const project = await create('project', 'Garden');
  await add('Add a task', 'Dig');
  await expect(section('Tasks').getByRole('link')).toHaveText(['Dig']);

  const person = await create('person', 'Neighbour');
  await add('Add an email address or a phone number', ' next@example.com ');
  await section('Contacts').getByRole('link', { name: 'next@example.com' }).click();
  await expect(heading).toHaveText('next@example.com');
  const contact = openId(page);
  await field('Title').fill('door@example.com');

  const note = await create('note', 'Seeds');
  await keyboard.type('eSow **beans**');
  await keyboard.press('Escape');
  await expect(main.locator('strong')).toHaveText('beans');
  await pick('p', 'gard');
  await main.getByRole('button', { name: 'Leave Garden' }).click();
  await expect(main.getByRole('link', { name: 'Garden' })).toHaveCount(0);

  const task = await create('task', ' Plant ');
  await keyboard.type('rPlant out\n');
  await expect(heading).toHaveText('Plant out');
  await main.getByLabel('Due date').fill('2031-02-28');
  await main.getByLabel('Due time').fill('09:30');
  await add('Add a subtask', 'Water');
  await add('Add a subtask', 'Weed');
  await expect(section('Subtasks').getByRole('link')).toHaveText(['Water', 'Weed']);
  await add('Write a message', 'After the frost');
  await expect(section('Thread').getByRole('article')).toHaveText(/You.*Not sent yet.*After the frost/);
  await main.getByLabel('Done: Plant out').click();
  await expect(main.getByLabel('Status')).toHaveValue('done');
  await pick('p', 'gard');
  await expect(main.getByRole('link', { name: 'Garden' })).toBeVisible();
  await pick('m', 'water');
  await expect(page.getByRole('alert')).toContainText('cannot be moved under something that is inside it');
  await pick('m', 'dig');
  await expect(main.getByRole('navigation', { name: 'Breadcrumbs' })).toHaveText('TasksDig');
  await expect(main).toContainText('Saved on this computer');

  await openAtom(note);
  await expect(heading).toHaveText('Seeds');
  await chooseAction('Delete');
  await expect(main).toContainText('No notes yet');
  await page.getByRole('status').filter({ hasText: 'Deleted “Seeds”' }).getByRole('button', { name: 'Undo' }).click();
  await expect(rows).toHaveText([/Seeds/]);
  await openAtom(project);
  await main.getByRole('button', { name: 'Add a member' }).click();
  await dialog.getByRole('option', { name: 'Neighbour' }).click();
  await expect(section('People and other members').getByRole('link')).toHaveText(['Neighbour']);

  proxy.setOffline(false);
  await wake();
  await expect.poll(() => server.atom(person)?.parents, { timeout: 60_000 }).toEqual([project]);
  await expect.poll(() => server.atom(task)?.parent).toBeDefined();
  expect(server.atom(task)).toMatchObject({
    name: 'Plant out',
    status: 'done',
    parents: [project],
    metadata: { dueDate: { year: 2031, month: 2, day: 28, hour: 9, minute: 30 } },
  });
  expect(server.atom(server.atom(task).parent)).toMatchObject({ name: 'Dig', parents: [project] });
  await expect
    .poll(() => server.atom(contact))
    .toMatchObject({ name: 'door@example.com', parent: person, metadata: { kind: 'email' } });
  await expect.poll(() => server.atom(note)?.deleted ?? false).toBe(false);
  expect(server.atom(note).content).toBe('Sow **beans**');
  expect(server.atom(note).parents ?? []).toEqual([]);

  await test.step('a delete that the server has confirmed is undone at once, offline too', async () => {
    await openAtom(task);
    await expect(section('Thread').getByRole('article')).toHaveText(/^(?!.*Not sent yet).*After the frost/);
    await chooseAction('Delete');
    await expect(heading).toHaveText('Dig');
    await expect.poll(() => server.atom(task).deleted).toBe(true);
    server.write([atom('later', 'task', { name: 'Later', parent: openId(page) })]);
    await expect(section('Subtasks').getByRole('link')).toHaveText(['Later']);
    proxy.setOffline(true);
    await keyboard.press('Control+z');
    await section('Subtasks').getByRole('link', { name: 'Plant out' }).click();
    await expect(heading).toHaveText('Plant out');
    proxy.setOffline(false);
    await wake();
    await expect(section('Subtasks').getByRole('link')).toHaveText(['Water', 'Weed']);
  });

  await openList('Today');
  await keyboard.press('c');
  await expect(dialog.getByLabel('Due date', { exact: true })).not.toHaveValue('');
  await expectAccessible(page);
});

test('a viewer can change nothing, until made an editor', async ({ open, server }) => {
  const owner = server.addAccount('teammate').userId;
  server.write(
    [
      atom('task', 'task', { name: 'Theirs', content: 'Read me', status: 'todo' }),
      atom('step', 'task', { name: 'Step', parent: 'task' }),
      atom('said', 'message', { content: 'A remark', parent: 'task' }),
    ],
    owner,
  );
  server.share('task', server.account.userId, 'viewer');
  const { page, main, field, section, openAtom, status } = await open();
  await openAtom('task');
  await expect(main).toContainText('Read only');
  await expect(main.getByRole('article', { name: 'teammate' })).toContainText('A remark');
  await section('Subtasks').getByRole('link').focus();
  await page.keyboard.type('xemp');
  await page.keyboard.press('Delete');
  await expect(main.locator(':is(input, textarea, select):enabled, dialog')).toHaveCount(0);
  await main.getByRole('button', { name: 'More actions' }).click();
  await expect(page.getByRole('menuitem')).toHaveText(['Open on the web']);
  await page.keyboard.press('Escape');
  expect((await status()).unsent).toBe(0);
  expect(server.atom('step').deleted).toBeUndefined();

  server.share('task', server.account.userId, 'editor');
  await expect(field('Title')).toHaveValue('Theirs');
  await field('Write a message').fill('Thanks');
  await page.keyboard.press('Enter');
  await expect(main.getByRole('article', { name: 'You' })).toHaveText(/^(?!.*Not sent yet).*Thanks/);
});

test('the open screen follows an atom that the server knew under another id', async ({ open, server, proxy }) => {
  server.write([atom('held', 'note', { name: 'Held', src: 'import:1' })]);
  const { page, heading, call, state, openAtom, wake } = await open();
  proxy.setOffline(true);
  const patch = atom('mine', 'note', { name: 'Mine', src: 'import:1' });
  await call('outbox.queue', {
    workspaceId: (await state('workspaces')).shownId,
    edits: [{ key: 'k', isNew: true, patch }],
  });
  await openAtom('mine');
  await expect(heading).toHaveText('Mine');
  proxy.setOffline(false);
  await wake();
  await expect.poll(() => openId(page), { timeout: 60_000 }).toBe('held');
  await expect(heading).toHaveText(/Held|Mine/);
});
