import { ATOM_TYPES } from '#shared/worklyn/atom.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { atom, dueIn, test } from '../support/browsing.ts';

const TIME = '2024-01-01T00:00:00.000Z';
const ODD_ID = 'a/b c%25?#é';

function fill(server) {
  server.write([
    atom('site', 'project', { name: 'Site', 'metadata.sample': true }),
    atom('designer', 'person', { name: 'Designer' }, ['site']),
    atom('address', 'contact', { parent: 'designer', name: 'designer@example.com' }),
    atom('plan', 'note', { name: 'Plan', content: '## Goal\nShip **early**.' }, ['site']),
    atom('late', 'task', { name: 'Late', status: 'doing', 'metadata.dueDate': dueIn(-3), 'refs.about': 'plan' }, [
      'site',
    ]),
    atom(ODD_ID, 'task', { name: 'Step', parent: 'late', 'metadata.dueDate': dueIn(0) }),
    atom('ahead', 'task', { name: 'Ahead', status: 'todo', 'metadata.dueDate': dueIn(1) }),
    atom('finished', 'task', { name: 'Finished', status: 'done', 'metadata.dueDate': dueIn(-1) }),
    atom('answer', 'message', { parent: 'late', content: 'All **three** pass', 'metadata.agent': 'Codex' }),
    atom('room', 'room', { name: 'Chat' }),
    atom('first', 'message', { parent: 'room', content: 'Hello', created: TIME, 'refs.author': 'designer' }),
    atom('second', 'message', { parent: 'room', content: 'Welcome' }),
    atom('table', 'file', { name: 'table.csv', parent: 'late' }),
    atom('key', 'secret', { name: 'Deploy key', content: 'swordfish', 'metadata.value': 'swordfish' }),
  ]);
  server.write([atom('handbook', 'note', { name: 'Handbook' })], server.addAccount('teammate').userId);
  server.share('handbook', server.account.userId);
}

test('every list and view works offline after a restart', async ({ open, server, proxy }) => {
  fill(server);
  const gadget = { name: 'Gadget', colour: 'teal', metadata: { sizes: [3, 4] }, refs: { lost: 'nowhere' } };
  server.seed([{ id: 'gadget', type: 'from_the_future', created: TIME, updated: TIME, ...gadget }]);
  await (await open()).quit();
  proxy.setOffline(true);
  const { page, main, rows, heading, section, field, go, openList, openAtom } = await open(/Offline since \d/);
  const link = (name, within = main) => within.getByRole('link', { name }).first();

  await test.step('lists', async () => {
    const lists = {
      Today: ['Late', 'Step'],
      Notes: ['Handbook', 'PlanShip early.'],
      Projects: ['Site'],
      People: ['Designer'],
      Conversations: ['Chat'],
      Files: ['table.csv'],
      'Shared with me': ['Handbook'],
      Tasks: ['Ahead', 'Late', 'Step'],
    };
    for (const [name, titles] of Object.entries(lists)) {
      await openList(name);
      await expect(heading).toHaveText(name);
      await expect.poll(async () => (await rows.allTextContents()).sort()).toEqual(titles);
    }
    await main.getByLabel('Sort by').selectOption('Due date');
    await expect(rows).toHaveText(['Late', 'Step', 'Ahead']);
    await main.getByLabel('Reverse the order').click();
    await expect(rows).toHaveText(['Ahead', 'Step', 'Late']);
    await main.getByLabel('Status').selectOption('Done (1)');
    await expect(rows).toHaveText(['Finished']);
    await openList('All');
    await expect(main).toContainText('16 items');
    await expect(main.getByRole('listitem').filter({ hasText: 'Sample' })).toHaveText([/^Site/]);
    await expectAccessible(page);
    await main.getByLabel('Type').selectOption('From the future (1)');
    await expect(rows).toHaveText(['Gadget']);
  });

  await test.step('an unknown type shows its unknown fields', async () => {
    await rows.click();
    await expect(main).toContainText(/Colour\s*teal/);
    await expect(main).toContainText(/Sizes\s*\[\s*3,\s*4\s*\]/);
    await expect(main).toContainText(/Lost\s*Something that you cannot open/);
  });

  await test.step('a task, its subtasks, thread, breadcrumbs and references', async () => {
    await openAtom('late');
    await expect(section('Thread').getByRole('article', { name: 'Codex' }).locator('strong')).toHaveText('three');
    await expect(link('table.csv', section('Inside'))).toBeVisible();
    await expectAccessible(page);
    await link('Step', section('Subtasks')).click();
    await expect(field('Title')).toHaveValue('Step');
    await link('Late', main.getByRole('navigation', { name: 'Breadcrumbs' })).click();
    await link('Plan').click();
    await expect(main.getByRole('heading', { name: 'Goal' })).toBeVisible();
    await expect(link('Late', section('Referenced by'))).toBeVisible();
  });

  await test.step('a project, a person and a room', async () => {
    await link('Site').click();
    await expect(section('Tasks').getByRole('link')).toHaveText(['Late']);
    await expect(section('Notes').getByRole('link')).toHaveText([/Plan/]);
    await link('Designer', section('People and other members')).click();
    await expect(section('Contacts').getByRole('link')).toHaveText(['designer@example.com']);
    await openAtom('room');
    await expect(main.getByRole('article')).toHaveText([/Designer.*Hello/, /You.*Welcome/]);
    await main
      .locator('input[type=file]')
      .setInputFiles({ name: 'map.txt', mimeType: 'text/plain', buffer: Buffer.from('North') });
    await expect(link('map.txt')).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('a file', async () => {
    await link('map.txt').click();
    await expect(main).toContainText('North');
  });

  await test.step('a secret is masked, and a missing item is explained', async () => {
    await openAtom('key');
    await expect(main).toContainText('This is a secret');
    expect(await page.content()).not.toContain('swordfish');
    await expect(main.getByLabel('Ask about this')).toHaveCount(0);
    await go('/atom/nowhere');
    await expect(main).toContainText('It is not on this computer');
  });
});

test('the screens follow the feed, and every type has a view', async ({ open, server, proxy }) => {
  const types = ATOM_TYPES.filter((type) => type !== 'credential');
  server.seed(types.map((type) => ({ id: type, type, name: `One ${type}`, created: TIME, updated: TIME })));
  const release = proxy.hold('GET /atoms');
  const { page, main, rows, heading, syncState, openList, openAtom } = await open(/Syncing, 0 items/);
  await openList('Tasks');
  await expect(main).toContainText('Reading your workspace');
  release();
  await expect(syncState).toHaveText('Live');

  server.write([atom('new', 'task', { name: 'Arrived' })]);
  await expect(rows).toHaveText(['Arrived', 'One task']);
  await rows.first().click();
  server.write([atom('new', 'task', { name: 'Renamed' })]);
  await expect(heading).toHaveText('Renamed');
  server.write([atom('new', 'task', { deleted: true })]);
  await expect(main).toContainText('It was deleted');

  for (const type of types) {
    await openAtom(type);
    await expect(heading).toHaveText(`One ${type}`);
  }

  await test.step('Today turns over at midnight', async () => {
    server.write([atom('task', 'task', { 'metadata.dueDate': dueIn(1) })]);
    await openList('Today');
    await expect(main).toContainText('Nothing is due');
    await page.clock.install({ time: new Date().setHours(23, 59, 0, 0) });
    await page.evaluate(() => window.dispatchEvent(new Event('focus')));
    await page.clock.fastForward('02:00');
    await expect(rows).toHaveText(['One task']);
  });
});

test('a long list works by keyboard, and keeps its place and filter', async ({ open, server }) => {
  const name = (index) => `Task ${String(index).padStart(4, '0')}`;
  const task = (_, index) => ({
    id: `t${index}`,
    type: 'task',
    name: name(index),
    parents: ['big'],
    created: TIME,
    updated: TIME,
  });
  server.seed([
    { id: 'big', type: 'project', name: 'Big', created: TIME, updated: TIME },
    ...Array.from({ length: 300 }, task),
  ]);
  const { page, main, rows, heading, section, openAtom } = await open();
  const { keyboard } = page;
  const focused = page.locator(':focus');

  await main.focus();
  await keyboard.type('gt');
  await expect(main).toContainText('300 items');
  await main.getByLabel('Sort by').selectOption('Name');
  await expect(rows.first()).toHaveText(name(0));
  expect(await rows.count()).toBeLessThan(50);
  await main.focus();
  await keyboard.press('ArrowDown');
  await keyboard.press('End');
  await expect(focused).toHaveText(name(299));
  await keyboard.type('kk');
  await expect(focused).toHaveText(name(297));
  const before = await focused.boundingBox();

  await keyboard.press('Enter');
  await expect(heading).toHaveText(name(297));
  await keyboard.press('Alt+ArrowLeft');
  await expect(focused).toHaveText(name(297));
  expect(await focused.boundingBox()).toEqual(before);
  await expect(main.getByLabel('Sort by')).toHaveValue('name');
  await keyboard.press('Alt+ArrowRight');
  await expect(heading).toHaveText(name(297));
  await keyboard.press('Alt+ArrowLeft');
  await expect(focused).toHaveText(name(297));

  await test.step('the focus stays on its row when others arrive, and passes on when it leaves', async () => {
    server.write([atom('top', 'task', { name: 'A new first row' })]);
    await expect(main).toContainText('301 items');
    await expect(focused).toHaveText(name(297));
    await keyboard.press('x');
    await expect(focused).toHaveText(name(298));
    await keyboard.press('Delete');
    await expect(focused).toHaveText(name(299));
    await expect.poll(() => [server.atom('t297').status, server.atom('t298').deleted]).toEqual(['done', true]);
    await keyboard.press('Control+z');
    await keyboard.press('Control+z');
    await expect(main).toContainText('301 items');
    await expect
      .poll(() => [server.atom('t297').status, server.atom('t298').deleted ?? false])
      .toEqual([undefined, false]);
  });

  await openAtom('big');
  await section('Tasks').getByRole('link', { name: 'Show all 300' }).click();
  await expect(main).toContainText('300 items');
});

test('edits made during the first sync show once, and no later page takes them back', async ({
  open,
  server,
  proxy,
}) => {
  const old = (_, at) => ({ id: `old-${at}`, type: 'note', name: 'Old', created: TIME, updated: TIME });
  server.seed(Array.from({ length: 3000 }, old));
  server.write([atom('task', 'task', { name: 'Task', status: 'todo' })]);
  // After the newest page, each waits to be let through.
  const held = [];
  let isHolding = true;
  proxy.addRule(({ path, query }) => {
    const isLaterPage = path === '/atoms' && (query.has('before') || query.has('order'));
    return isHolding && isLaterPage ? { kind: 'delay', until: new Promise((pass) => held.push(pass)) } : undefined;
  });
  const { page, section, field, syncState, openAtom } = await open(/Syncing, [1-9]/);
  await openAtom('task');
  const subtasks = section('Subtasks').getByRole('link');
  await page.evaluate(() => {
    globalThis.counts = [];
    const count = () => globalThis.counts.push(document.querySelectorAll('main section a[href*="/atom/"]').length);
    new MutationObserver(count).observe(document.body, { childList: true, subtree: true });
  });
  const names = ['One', 'Two', 'Three', 'Four', 'Five'];
  for (const name of names) {
    await field('Add a subtask').fill(name);
    held.shift()?.();
    await page.keyboard.press('Enter');
    await expect(subtasks.last()).toContainText(name);
  }
  await expect(syncState).toHaveText(/Syncing/);
  isHolding = false;
  for (const pass of held) pass();
  await expect(syncState).toHaveText('Live');
  await expect(subtasks).toContainText(names);
  const counts = await page.evaluate(() => globalThis.counts);
  expect([counts, counts.at(-1)]).toEqual([counts.toSorted((a, b) => a - b), names.length]);
});
