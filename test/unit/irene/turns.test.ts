import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_EVENT_BYTES } from '#shared/http/limits.ts';
import { approvalRoute } from '#shared/irene/session-ref.ts';
import { listeningIrene, startMain } from './harness.ts';

const PAUSE = { tool_call_id: 'c1', name: 'write_file', args: { path: 'a.txt' } };
const origin = { workspaceId: 'w', atomId: 'task' };

async function setUp(options?: Parameters<typeof startMain>[0]) {
  const irene = await listeningIrene();
  const main = startMain(options);
  const script = irene.addSession();
  const session = { agentId: await main.add(irene.url), sessionId: script.id };
  const texts = (shown = main): unknown =>
    shown.views.get(script.id)?.rows.map((item) => ('text' in item ? item.text : item.type));
  const ended = (shown = main): Promise<void> => expect.poll(() => shown.state('ireneTurns')).toEqual({});
  return { irene, main, script, session, texts, ended };
}

test('a turn left running is found after a restart, unopened, and its answer keeps its origin', async () => {
  const { irene, main, script, session, texts } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go', origin });
  script.emit('content', { text: 'One ' });
  main.quit();
  script.emit('content', { text: 'two ' });

  const again = startMain({ profile: main.profile });
  await expect.poll(() => Object.values(again.state('ireneTurns'))).toEqual(['running']);
  script.emit('content', { text: 'three' });
  script.emit('done');
  await expect
    .poll(() => again.answers.getState().all)
    .toMatchObject([{ origin, outcome: 'done', text: 'One two three' }]);
  expect(texts(again)).toEqual(['Go', 'One two three', 'end']);
  expect(irene.bodiesSentTo('/stream')).toEqual([{ message: 'Go', session_id: script.id }]);

  const third = startMain({ profile: main.profile });
  third.acknowledge(third.answers.getState().all[0]?.turnId ?? '');
  expect(third.answers.getState().all).toEqual([]);
});

test('an approval is announced once, through drops and a restart, and is listed while offline', async () => {
  const { irene, main, script, session } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go' });
  script.emit('paused', PAUSE);
  script.emit('paused', { ...PAUSE, tool_call_id: 'c2' });
  await expect
    .poll(() => main.notices.map(({ route }) => route))
    .toEqual([approvalRoute(session, 'c1'), approvalRoute(session, 'c2')]);
  expect(main.tray.mood).toBe('attention');
  script.dropStreams();
  await expect.poll(() => [script.readers.size, main.state('ireneApprovals').all.length]).toEqual([1, 2]);
  main.quit();

  irene.goOffline();
  const again = startMain({ profile: main.profile });
  expect(again.state('ireneApprovals').all).toMatchObject([{ kind: 'waiting', tool: 'write_file' }, {}]);
  await irene.listen();
  await expect.poll(() => again.views.get(script.id)?.rows).toMatchObject([{}, { waiting: true }, { waiting: true }]);
  script.emit('cancelled');
  await expect.poll(() => again.tray).toEqual({ items: [] });
  expect([main.notices.length, again.notices.length]).toEqual([2, 0]);
});

test('an event over the limit is noted, and the turn is followed to its answer on the same connection', async () => {
  const { irene, main, script, session, ended } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go', origin });
  script.emit('reasoning', { text: 'x'.repeat(MAX_EVENT_BYTES) });
  script.emit('paused', PAUSE);
  await expect.poll(() => main.state('ireneApprovals').all).toMatchObject([{ tool: 'write_file' }]);
  expect(main.views.get(script.id)?.notes).toMatchObject([{ text: expect.stringContaining('limit of 16 MB') }]);
  script.emit('content', { text: 'Read it' });
  script.emit('done');
  await ended();
  expect(main.answers.getState().all).toMatchObject([{ outcome: 'done', text: 'Read it' }]);
  expect(irene.bodiesSentTo('/attach')).toEqual([]);
});

test('errors outlast the second reading and a restart, and fail a hand-off', async () => {
  const { main, script, session, ended } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go', origin });
  script.emit('partial_error', { message: 'A helper failed' });
  script.emit('content', { text: 'So far' });
  script.emit('error', { message: 'The model is down' });
  await ended();
  expect(main.answers.getState().all).toMatchObject([{ outcome: 'failed', text: 'So far\n\nThe model is down' }]);
  const again = startMain({ profile: main.profile });
  await again.call('irene.open', session);
  expect(again.views.get(script.id)?.notes).toMatchObject([
    { code: 'partial_error', after: 1 },
    { code: 'error', after: 2, prompt: 'Go' },
  ]);
});

test.each([
  ['request', 0, [], ['unsent']],
  ['answer', 1, ['Go', 'end'], []],
])('a lost %s is never sent again', async (lost, sent, shown, notes) => {
  const { irene, main, script, session, texts, ended } = await setUp({
    async fetch(url, init) {
      if (!url.endsWith('/stream')) return fetch(url, init);
      if (lost === 'answer') await fetch(url, init).then(() => script.emit('done'));
      throw new Error('reset');
    },
  });
  expect(await main.call('irene.send', { ...session, text: 'Go' })).toMatchObject({ ok: true });
  await ended();
  expect(irene.bodiesSentTo('/stream')).toHaveLength(sent);
  expect(texts()).toEqual(shown);
  expect(main.views.get(script.id)?.notes.map(({ code }) => code)).toEqual(notes);
});

test('the notes in a journal of release 0.1.0 are kept', async () => {
  const { main, script, session } = await setUp();
  main.quit();
  const note = { kind: 'note', topic: 'needs_connect', text: '', kit: 'mail', prompt: 'Go', after: 0 };
  const journal = { version: 1, turns: [], approvals: [], answers: [], notes: [{ ...session, note }] };
  writeFileSync(join(main.profile, 'irene', 'journal.json'), JSON.stringify(journal));
  const again = startMain({ profile: main.profile });
  await again.call('irene.open', session);
  expect(again.views.get(script.id)?.notes).toMatchObject([
    { type: 'notice', text: 'The agent needs your mail account to go on.', account: 'mail', prompt: 'Go', after: 0 },
  ]);
});

test('a decision on a session that nobody follows has its turn followed, and a stop ends it', async () => {
  const { irene, main, script, session, texts, ended } = await setUp();
  script.record('user', { text: 'Go' });
  script.running = true;
  script.emit('paused', PAUSE);
  await main.call('irene.decide', { ...session, callId: 'c1', tool: 'write_file', decision: 'deny', remark: 'No' });
  expect(irene.bodiesSentTo('/resume')).toEqual([
    { session_id: script.id, tool_call_id: 'c1', decision: 'deny', reason: 'No' },
  ]);
  await expect.poll(() => Object.values(main.state('ireneTurns')), { timeout: 10_000 }).toEqual(['running']);
  expect(await main.call('irene.stop', session)).toMatchObject({ ok: true });
  await ended();
  expect(texts()).toEqual(['Go', 'approval', 'end']);
});

test('a message written offline is handed back', async () => {
  const { irene, main, session } = await setUp();
  irene.goOffline();
  expect(await main.call('irene.send', { ...session, text: 'Go' })).toMatchObject({ ok: false, code: 'offline' });
  expect(main.state('ireneTurns')).toEqual({});
});

test.each([false, true])(
  'a message that meets a turn begun elsewhere is handed back, and that turn is followed (paused: %s)',
  async (isPaused) => {
    const { main, script, session, texts, ended } = await setUp();
    script.running = true;
    if (isPaused) script.emit('paused', PAUSE);
    expect(await main.call('irene.send', { ...session, text: 'Go' })).toMatchObject({ ok: false });
    expect(texts()).not.toContain('Go');
    await expect.poll(() => script.readers.size).toBe(1);
    script.emit('done');
    await expect.poll(() => texts()).toContain('end');
    await ended();
    expect(main.state('ireneApprovals').all).toEqual([]);
  },
);

test('of two messages sent at once the second is a nudge, but a hand-off never is', async () => {
  const { irene, main, script, session, texts, ended } = await setUp();
  await main
    .call('irene.send', { ...session, text: 'Go' })
    .then(() => main.call('irene.send', { ...session, text: 'Shorter' }));
  expect(await main.call('irene.send', { ...session, text: 'Brief', origin })).toMatchObject({ code: 'busy' });
  await expect.poll(() => texts()).toEqual(['Go', 'Shorter']);
  script.emit('done');
  await ended();
  await Promise.all(['A', 'B'].map((text) => main.call('irene.send', { ...session, text })));
  expect(irene.bodiesSentTo('/nudge').map(({ text }) => text)).toEqual(['Shorter', 'B']);
});

test('a silent stream is reopened, and so is any stream on wake', async () => {
  const silent = await setUp({ idleMs: 100 });
  await silent.main.call('irene.send', { ...silent.session, text: 'Go' });
  await expect.poll(() => silent.irene.bodiesSentTo('/attach').length).toBeGreaterThan(0);

  const { irene, main, session } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go' });
  main.wake();
  await expect.poll(() => irene.bodiesSentTo('/attach').length).toBe(1);
});

test('a session deleted elsewhere ends its turn, with no endless retry', async () => {
  const { irene, main, script, session, ended } = await setUp();
  await main.call('irene.send', { ...session, text: 'Go', origin });
  script.emit('paused', PAUSE);
  irene.sessions.clear();
  script.dropStreams();
  await ended();
  expect(main.state('ireneApprovals').all).toEqual([]);
  expect(main.answers.getState().all).toMatchObject([{ outcome: 'failed', text: 'No such session' }]);
});

test('parked approvals are announced once, and only their owner goes on polling', async () => {
  const { irene, main, script } = await setUp({ parkedEveryMs: 20 });
  const polls = (): number => irene.bodiesSentTo('/approvals').length;
  const visited = await listeningIrene();
  visited.parked = 'not the owner';
  await main.add(visited.url);
  irene.parked = [
    { tool_name: 'send_mail', status: 'pending', session_id: script.id, created_at: '2026-06-28T10:00:00Z' },
  ];
  await expect.poll(() => main.state('ireneApprovals').all).toMatchObject([{ kind: 'parked', tool: 'send_mail' }]);
  await expect.poll(polls).toBeGreaterThan(30);
  expect(main.notices).toHaveLength(1);
  expect(visited.bodiesSentTo('/approvals').length).toBeLessThan(polls() / 2);
  irene.parked = [];
  await expect.poll(() => main.state('ireneApprovals').all).toEqual([]);
});

test('an approval that only the transcript reports is announced once, however often it is read', async () => {
  const { main, script, session } = await setUp();
  script.emit('paused', PAUSE);
  await main.call('irene.open', session);
  await main.call('irene.open', session);
  expect([main.notices.length, main.state('ireneApprovals').all.length]).toEqual([1, 1]);
  script.emit('done');
  await main.call('irene.open', session);
  expect(main.state('ireneApprovals').all).toEqual([]);
});

test('a draft sent again while it is still on its way, as from a reopened page, goes once', async () => {
  const { irene, main, session } = await setUp();
  const send = (): Promise<unknown> => main.call('irene.send', { ...session, text: 'Go' });
  const [first, second] = await Promise.all([send(), send()]);
  expect(irene.bodiesSentTo('/nudge')).toEqual([]);
  expect(irene.bodiesSentTo('/stream')).toHaveLength(1);
  expect(second).toEqual(first);
  await send();
  expect(irene.bodiesSentTo('/nudge')).toHaveLength(1);
});
