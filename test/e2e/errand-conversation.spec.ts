import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { expect, expectAccessible } from '../support/app.ts';
import { answer, button, status, test } from '../support/errand-app.ts';
import { installFakeAcpAgent } from '../support/fake-acp-agent.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const message = (page) => page.getByRole('textbox', { name: 'Message' });
const card = (page) => page.getByRole('region', { name: /^Approval/ });
const replies = (page) => page.getByRole('article', { name: 'Agent' });

async function fillForm(app, folder, prompt) {
  await app.go('/errands/new');
  await app.page.getByLabel('Folder', { exact: true }).fill(folder);
  await app.page.getByLabel('Prompt').fill(prompt);
}

async function start(app, folder, prompt) {
  await fillForm(app, folder, prompt);
  await button(app.page, 'Start errand').click();
}

async function say(page, text) {
  await message(page).fill(text);
  await message(page).press('Enter');
  await expect(message(page)).toHaveValue('');
}

function give(field, how: 'paste' | 'drop', name, type) {
  return field.evaluate(
    (element, [how, name, type, data]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.fromBase64(data)], name, { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer };
      element.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    [how, name, type, PNG],
  );
}

test('a turn is steered, a reply is queued or withdrawn, and the session goes on after a stop', async ({ account }) => {
  const app = await account.openReady();
  const { page } = app;
  await start(app, account.folder, 'do:cost 0.25\ndo:say Listening\ndo:hear\ndo:hang');
  await expect(replies(page)).toHaveText(['Listening']);
  await say(page, 'Use tabs');
  await expect(page.getByRole('log')).toContainText('Sent during the turn');
  await expect.poll(account.agent.acts).toMatchObject([{ action: 'hear', target: 'Use tabs' }]);

  // A read-only message cannot join a turn that may write.
  await button(page, 'Read only').click();
  await say(page, 'do:say Never');
  await say(page, 'do:say A plan');
  const queue = page.getByRole('list', { name: 'Queued replies' }).getByRole('listitem');
  await expect(queue).toHaveCount(2);
  await expectAccessible(page);
  await button(queue.first(), 'Withdraw').click();
  await expect(queue).toHaveCount(1);
  await button(page, 'Stop').click();

  await expect(answer(page)).toHaveText('A plan');
  await expect(replies(page)).toHaveText(['Listening', 'Use tabs', 'A plan']);
  await expect(page.locator('[data-type=end]')).toContainText([
    'Withdrawn',
    /Stopped · .*\d s · Tokens: 10 in, 5 out · \$0\.25/,
    'Done · Read only',
  ]);
  const [first, second, ...others] = account.agent.runs();
  expect([second.sessionId, others]).toEqual([first.sessionId, []]);

  await say(page, 'do:write plan.txt');
  await expect(status(page)).toHaveText('Done, 1 denied');
  await button(page, 'Read only').click();
  await say(page, 'do:write done.txt');
  await expect.poll(() => existsSync(join(account.folder, 'done.txt'))).toBe(true);
  expect(existsSync(join(account.folder, 'plan.txt'))).toBe(false);
});

test('Stop shows that it is stopping until the agent is gone', async ({ account }) => {
  const app = await account.openReady();
  const { page } = app;
  await start(app, account.folder, 'do:say Busy\ndo:hang');
  await expect(replies(page)).toHaveText(['Busy']);
  const [{ pid }] = account.agent.runs();
  process.kill(pid, 'SIGSTOP');
  await button(page, 'Stop').click();
  await expect(button(page, 'Stopping…')).toBeVisible();
  await expect(status(page)).toHaveText('Stopped', { timeout: 30_000 });
});

test('cards are answered on the page and on Home, and no stray press allows the next', async ({ account }) => {
  const app = await account.openReady();
  const { page } = app;
  const reached = () => account.agent.acts().map(({ target }) => target);
  const steps = ['one', 'two', 'three'].map((name) => `do:reach ${name}.test`);
  await start(app, account.folder, [...steps, 'do:question Which day?', 'do:reach last.test'].join('\n'));
  await expect(card(page)).toContainText('Reach one.test on the network');
  await expect(button(page, 'Allow once')).toBeEnabled();
  await expectAccessible(page);

  // Presses the next card's button in the very moment that it appears.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const next = document.querySelector('[aria-label^=Approval]');
      if (!next?.textContent.includes('two.test')) return;
      observer.disconnect();
      next.querySelector('button').click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await button(page, 'Allow once').dblclick();
  await expect(card(page)).toContainText('two.test');
  await expect(button(page, 'Allow once')).toBeEnabled();
  expect(reached()).toEqual(['one.test']);
  await card(page).getByRole('textbox').press('Enter');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(card(page)).toContainText('three.test');
  await expect(button(page, 'Allow once')).toBeEnabled();
  await page.keyboard.press('Enter');

  await app.go('/errands');
  await expect(page.getByRole('list', { name: 'Errands' })).toContainText('Needs you');
  await app.call('workspaces.openLocal', { sample: false });
  await expect(page.getByRole('button', { name: 'Workspace: Local workspace' })).toBeVisible();
  await app.go('/home');
  await expect(page.getByRole('region', { name: 'Errands that need you' })).toContainText(account.folder);
  await card(page).getByRole('textbox').fill('Not that one');
  await button(page, 'Deny').click();
  await card(page).getByPlaceholder('Your answer').fill('Tuesday');
  await page.keyboard.press('Enter');
  await expect(card(page)).toContainText('last.test');

  await page.getByRole('link', { name: 'do:reach one.test' }).click();
  await button(page, 'Stop').click();
  await expect(status(page)).toHaveText('Stopped');
  await expect(card(page)).toBeHidden();
  await expect(page.locator('[data-type=approval]')).toContainText([
    'Allowed',
    'Allowed',
    'Not that one',
    'Tuesday',
    'last.test',
  ]);
  expect(reached()).toEqual(['one.test', 'two.test']);
});

test('an errand from afar asks while its conversation is on screen', async ({ account, machine }) => {
  const app = await account.openReady();
  await app.electron.evaluate(({ powerMonitor }) => {
    powerMonitor.getSystemIdleState = () => 'idle';
  });
  const gate = join(machine.folder, 'gate');
  const id = await account.ask(`do:reach early.test\ndo:say Waiting\ndo:wait ${gate}\ndo:reach late.test`);
  await expect.poll(async () => JSON.stringify(await app.call('errands.events', { id }))).toContain('Waiting');
  await app.go(`/errands/${id}`);
  await expect(replies(app.page)).toHaveText(['Waiting']);
  writeFileSync(gate, '');
  await expect(card(app.page)).toContainText('late.test');
  await button(app.page, 'Allow once').click();
  await expect(status(app.page)).toHaveText('Done, 1 denied');
});

test('files, commands and models are offered in the form and in a reply', async ({ account }) => {
  mkdirSync(join(account.folder, 'my docs'));
  writeFileSync(join(account.folder, 'my docs', 'Guide.md'), '');
  const app = await account.openReady();
  const { page } = app;
  const prompt = page.getByLabel('Prompt');
  const offers = (name) => page.locator('[role=listbox][aria-busy=false]').getByRole('option', { name });
  await fillForm(app, account.folder, 'Read @my');
  await offers(/^my docs\/$/).click();
  await expect(offers(/./)).toHaveText(['my docs/Guide.md']);
  await prompt.press('Tab');
  await expect(prompt).toHaveValue('Read @"my docs/Guide.md" ');
  await give(prompt, 'paste', 'screen.png', 'image/png');
  await give(prompt, 'drop', 'notes.txt', 'text/plain');
  await button(page, 'Pick from the list').click();
  await page.getByRole('menuitem', { name: /Large/ }).click();
  await expectAccessible(page);
  await button(page, 'Start errand').click();
  await expect(status(page)).toHaveText('Done');
  await expect(page.getByRole('log').getByRole('img', { name: /screen.png/ })).toHaveJSProperty('naturalWidth', 1);
  const [first] = account.agent.runs();
  expect(first).toMatchObject({ images: ['image/png'], prompt: expect.stringContaining('notes.txt') });
  expect(first.args.join(' ')).toContain('large');

  await message(page).fill('/rev');
  await expect(offers(/review.*Review the changes/)).toBeVisible();
  await give(message(page), 'drop', 'second.png', 'image/png');
  await expectAccessible(page);
  await message(page).press('Enter');
  await expect(message(page)).toHaveValue(/^\/(project:)?review $/);
  await page.getByLabel('Model').fill('my-own');
  await message(page).press('Enter');
  await expect
    .poll(() => account.agent.runs()[1])
    .toMatchObject({ images: ['image/png'], prompt: expect.stringContaining('review') });
  expect(account.agent.runs()[1].args.join(' ')).toContain('my-own');
});

test('a usage limit is named, a failed errand is edited, and rows are filtered, renamed and deleted', async ({
  account,
}) => {
  const app = await account.openReady();
  const { page } = app;
  await start(app, account.folder, 'do:limit');
  await expect(status(page)).toHaveText('Usage limit');
  await expect(page.getByRole('log')).toContainText(/usage limit.*resets/is);
  await button(page, 'Edit…').click();
  await expect(page.getByLabel('Prompt')).toHaveValue('do:limit');
  await page.getByLabel('Prompt').fill('do:say Mended');
  await button(page, 'Start errand').click();
  await expect(answer(page)).toHaveText('Mended');

  await account.ask('do:hang');
  await app.go('/errands');
  const rows = page.getByRole('list', { name: 'Errands' }).getByRole('listitem');
  await expect(rows).toHaveText([/do:hang/, /do:limit.*work · Claude Code · 2 turns/]);
  await expect(button(rows.first(), 'Delete…')).toBeDisabled();
  await button(rows.last(), 'Rename…').click();
  await page.keyboard.type('Fix the Café');
  await page.keyboard.press('Enter');
  await expect(rows.last()).toContainText('Fix the Café');
  await page.getByLabel('Show').selectOption('Under way');
  await expect(rows).toHaveText([/do:hang/]);
  await page.getByLabel('Show').selectOption('All errands');
  await page.getByLabel('Filter').fill(' CAFÉ claude');
  await expect(rows).toHaveText([/Fix the Café/]);
  await button(rows, 'Delete…').click();
  await button(page, 'Delete').click();
  await expect(page.getByText('No errand matches')).toBeVisible();
});

test('an added agent runs only where it is allowed, and shows its reasoning, plan and diffs', async ({
  account,
  machine,
}) => {
  const tools = join(machine.folder, 'tools');
  mkdirSync(tools);
  const app = await account.openReady();
  const { page } = app;
  await app.go('/computer');
  await button(page, 'Add an agent…').click();
  await page.getByLabel('Agent’s name').fill('Mine');
  await page.getByLabel('Command', { exact: true }).fill(`${installFakeAcpAgent(tools)} acp`);
  await button(page, 'Add agent').click();
  await expect(button(page, 'Remove Mine')).toBeVisible();

  const updates = [
    { sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Let me think' } },
    { sessionUpdate: 'plan', entries: [{ content: 'Mend it', status: 'in_progress', priority: 'high' }] },
    {
      ...{ sessionUpdate: 'tool_call', toolCallId: 'edit', title: 'Edit a.txt', kind: 'edit', status: 'completed' },
      content: [{ type: 'diff', path: 'a.txt', oldText: 'before', newText: 'after' }],
    },
  ];
  await fillForm(
    app,
    account.folder,
    `${updates.map((each) => `do:update ${JSON.stringify(each)}\n`).join('')}do:say Mended`,
  );
  await page.getByLabel('Agent', { exact: true }).selectOption('Mine');
  await button(page, 'Start errand').click();
  await expect(status(page)).toHaveText('Failed');
  await app.go('/computer');
  await button(page, `Options for ${machine.home}`).click();
  await expect(page.getByRole('dialog')).toContainText('The app cannot vouch for');
  await page.getByLabel('Allow Mine here').click();
  await expect(page.getByLabel('Allow Mine here')).toBeChecked();
  await page.goBack();
  await button(page, 'Run again').click();
  await expect(answer(page)).toHaveText('Mended');
  await expect(page.locator('[data-type=reasoning]')).toHaveText('Reasoning');
  await expect(page.getByRole('list', { name: 'Plan' })).toHaveText('Mend it');
  await page.locator('[data-type=toolCall] summary').click();
  await expect(page.getByRole('log').locator('del, ins')).toHaveText(['- before', '+ after']);
});

test('a long conversation opens at its end, and keeps the place of a reader who scrolls back', async ({ account }) => {
  const app = await account.openReady();
  const { page } = app;
  await start(app, account.folder, 'do:say The beginning');
  await expect(status(page)).toHaveText('Done');
  await say(
    page,
    range(150)
      .map((step) => `do:write step-${step};`)
      .join('\n'),
  );
  await expect(answer(page)).toHaveText('Done.');
  await app.go('/errands');
  await page.getByRole('link', { name: /The beginning/ }).click();
  await expect(answer(page)).toHaveText('Done.');

  const seen = new Set();
  const scrollBack = async () => {
    // Read first: rows that arrive after the calls were listed must not end the scrolling.
    const first = await replies(page).first().textContent();
    const calls = await page.getByRole('log').evaluate((log) => {
      log.scrollTop -= 400;
      return [...log.querySelectorAll('[data-type=toolCall]')].map(
        ({ textContent }) => /step-\d+/.exec(textContent)?.[0],
      );
    });
    for (const call of calls) if (call) seen.add(call);
    return first;
  };
  const unfolded = page.locator('[data-type=toolCall]', { hasText: 'step-149;' }).locator('details');
  await unfolded.locator('summary').click();
  await expect.poll(scrollBack, { intervals: [50], timeout: 60_000 }).toBe('The beginning');
  expect(seen.size).toBe(150);
  await expect(unfolded).toHaveAttribute('open');
});
