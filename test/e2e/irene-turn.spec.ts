import { expect, expectAccessible } from '../support/app.ts';
import { addHistory, test } from '../support/irene-app.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const gate = (id, fields = {}) => ({
  tool_call_id: id,
  name: 'run_command',
  args: { command: `echo ${id}` },
  ...fields,
});

test('a turn is sent, shown, approved in every way, nudged and stopped', async ({ irene, start }) => {
  const { page, field, log, button, send, electron, openedLinks } = await start();

  await test.step('Enter that confirms a composition sends nothing', async () => {
    await field.fill('にほん');
    await field.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await send('Tidy the report');
    expect(irene.bodiesSentTo('/stream')).toEqual([{ message: 'Tidy the report', session_id: expect.any(String) }]);
  });
  const [session] = irene.sessions.values();

  await test.step('every kind of event is shown, and nothing in one is fetched or run', async () => {
    const bait = `Raw <img src="${irene.url}/bait" onerror="document.title='run'"> ![chart](${irene.url}/bait)`;
    session.files.set('chart.png', Buffer.from(PIXEL, 'base64'));
    session.emit('reasoning', { text: 'Read it first.' });
    session.emit('tool_call_started', { tool_call_id: 't', name: 'plot', args: { path: 'report.md' } });
    session.emit('tool_call_completed', {
      tool_call_id: 't',
      result: bait,
      images: ['chart.png', `${irene.url}/bait`],
    });
    session.emit('something_new', { text: 'ignored' });
    session.emit('partial_error', { message: 'One source was slow' });
    session.emit('content', { member: 'Editor', text: `${bait}\n\n\`\`\`js\nconst a = 1;\n\`\`\`` });
    await expect(log.getByRole('article', { name: 'Editor' }).locator('.hljs-keyword')).toHaveText('const');
    await expect(log).toContainText('One source was slow');
    await expect(log).not.toContainText('Read it first.');
    await log.getByText('Reasoning').click();
    await log.getByText('plot', { exact: true }).click();
    await expect(log).toContainText(/Read it first.*report\.md.*Result.*onerror/s);
    await expect(log.getByRole('img', { name: 'chart.png' })).toHaveJSProperty('naturalWidth', 1);
    await log.getByRole('article', { name: 'Editor' }).getByRole('button', { name: 'Copy code' }).click();
    await expect.poll(() => electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('const a = 1;');
    expect(irene.bodiesSentTo('/bait')).toEqual([]);
  });

  await test.step('each decision reaches the agent', async () => {
    const card = page.getByRole('region', { name: /^Approval/ });
    const always = (name) =>
      button('Always allow')
        .click()
        .then(() => page.getByRole('menuitem', { name }).click());
    const decisions = [
      ['Go on', () => button('Allow').click(), { decision: 'allow', note: 'Go on' }],
      ['Too risky', () => button('Deny').click(), { decision: 'deny', reason: 'Too risky' }],
      ['Tuesday', () => button('Answer').click(), { decision: 'answer', payload: { answer: 'Tuesday' } }],
      ['', () => always('Allow for this session'), { decision: 'allow_for_session' }],
      [
        '',
        () => always('Allow everywhere').then(() => button('Allow everywhere').click()),
        { decision: 'allow_everywhere', tool: 'run_command' },
      ],
    ];
    for (const [index, [typed, decide, sent]] of decisions.entries()) {
      session.emit('paused', gate(`c${index}\u202e`));
      await expect(card).toContainText(`echo c${index}⟨U+202E⟩`);
      if (index === 0) await expectAccessible(page);
      await card.getByRole('textbox').fill(typed);
      await card.getByRole('textbox').press('Enter');
      await decide();
      await expect(card).toBeHidden();
      expect(irene.bodiesSentTo('/resume').slice(index)).toEqual([
        { session_id: session.id, tool_call_id: `c${index}\u202e`, ...sent },
      ]);
    }
    session.emit('paused', gate('q', { question: 'Which day?', options: ['Monday', 'Friday'] }));
    await button('Friday').click();
    await expect(log).toContainText(/Too riskyDenied.*FridayAnswered/s);
  });

  await test.step('typing nudges, and Stop stops on the server', async () => {
    await send('Keep it short');
    expect(irene.bodiesSentTo('/nudge')).toEqual([{ session_id: session.id, text: 'Keep it short' }]);
    await button('Stop').click();
    await expect(log).toContainText(/Keep it shortStopped$/);
    expect(session.running).toBe(false);
  });

  await test.step('approving ahead is for one turn, and a missing account is connected before sending again', async () => {
    await button('Ask before tools run').click();
    await page.getByRole('checkbox', { name: 'send_mail' }).check();
    await expect(page.getByRole('checkbox', { name: 'read_file' })).toBeHidden();
    await button('Done').click();
    await send('Mail it');
    session.emit('needs_connect', { kit: 'mail' });
    await button('Connect mail').click();
    await expect.poll(openedLinks).toEqual([`${irene.url}/connect/mail`]);
    await button('Send again').click();
    await expect.poll(() => session.running).toBe(true);
    session.emit('done', { usage: { input: 1200, output: 90 } });
    await expect(log).toContainText('1,200 in, 90 out');
    await button('Ask before tools run').click();
    await page.getByRole('checkbox', { name: 'Approve every tool' }).check();
    await page.getByRole('checkbox', { name: 'Run unattended' }).check();
    await button('Done').click();
    await send('And the rest');
    await expect(log).toContainText('Ran unattended.');
    const session_id = session.id;
    expect([...irene.bodiesSentTo('/stream').slice(1), ...irene.bodiesSentTo('/run')]).toEqual([
      { session_id, message: 'Mail it', approve_tools: ['send_mail'] },
      { session_id, message: 'Mail it' },
      { session_id, message: 'And the rest', approve_all: true },
    ]);
  });
});

test('a turn and its approval outlast a drop, a hidden window, a reload and a kill', async ({ irene, start }) => {
  const session = irene.addSession('Long job');
  const app = await start(session);
  const card = app.page.getByRole('region', { name: /^Approval/ });
  await app.send('Begin');
  session.emit('paused', gate('first'));
  await app.button('Allow').click();
  await expect(card).toBeHidden();
  session.emit('content', { text: 'One, ' });
  session.dropStreams();
  session.emit('content', { text: 'two, ' });
  await expect(app.log).toContainText('One, two,');

  const tray = await app.watchTray();
  await app.go('/settings');
  await app.onWindow('close');
  session.emit('paused', gate('second'));
  await expect.poll(tray.labels).toContain('Support Desk is waiting: run_command');
  session.dropStreams();
  await expect.poll(() => session.readers.size).toBe(1);
  expect((await app.notifications()).filter(({ title }) => title.includes('Support Desk'))).toHaveLength(2);
  await app.clickNotification(-1);
  await expect(card).toBeInViewport();
  await expect(app.page.getByRole('link', { name: 'Support Desk 1 waiting' })).toBeVisible();

  await app.page.reload();
  await expect(card).toHaveCount(1);
  await expect(app.log.getByText('Allowed')).toHaveCount(1);
  await app.button('Allow').click();
  await expect(card).toBeHidden();
  await app.kill();

  await expect.poll(() => session.readers.size).toBe(0);
  session.emit('content', { text: 'three, ' });
  const again = await start();
  await expect.poll(() => session.readers.size).toBe(1);
  session.emit('content', { text: 'four.' });
  session.emit('done');
  await again.open(session);
  await expect(again.log.getByRole('article').getByRole('paragraph')).toHaveText(['One, two,', 'three, four.']);
  expect(irene.bodiesSentTo('/stream')).toHaveLength(1);
});

test('with eight turns live, the view holds for a reader, and resume and stop get through', async ({
  irene,
  start,
}) => {
  const sessions = Array.from({ length: 8 }, () => irene.addSession());
  const [session] = sessions;
  addHistory(session, 100);
  const { page, log, button, call, agentId } = await start(session);
  for (const { id } of sessions) await call('irene.send', { agentId, sessionId: id, text: 'Go' });
  const code = (from) => Array.from({ length: 1500 }, (_, line) => `const line${from + line} = 1;\n`).join('');
  const fromEnd = () => log.evaluate((each) => Math.round(each.scrollHeight - each.scrollTop - each.clientHeight));

  session.emit('content', { text: `\`\`\`js\n${code(0)}` });
  await expect(log).toContainText('line1499');
  await expect.poll(fromEnd).toBe(0);
  await log.hover();
  await page.mouse.wheel(0, -20);
  await expect.poll(fromEnd).toBe(20);
  const top = await log.evaluate((each) => each.scrollTop);
  session.emit('content', { text: code(1500) });
  await expect(log).toContainText('line2999');
  expect(await log.evaluate((each) => each.scrollTop)).toBe(top);
  await button('Jump to latest').click();
  session.emit('paused', gate('c'));
  await expect(button('Allow')).toBeInViewport();

  expect(sessions.map(({ readers }) => readers.size)).toEqual(Array(8).fill(1));
  await button('Allow').click();
  await expect(log).toContainText('Allowed');
  await button('Stop').click();
  await expect(log).toContainText(/AllowedStopped$/);

  // Earlier rows arrive above without moving what is being read.
  const questions = log.getByRole('article', { name: 'You' });
  const [earliest, count] = [await questions.first().textContent(), await questions.count()];
  await log.evaluate((each) => each.scrollTo(0, 0));
  await expect.poll(() => questions.count()).toBeGreaterThan(count);
  await expect(log.getByText(earliest)).toBeInViewport();
});
