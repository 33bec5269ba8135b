import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reduce } from '#shared/conversation/reducer.ts';
import { createRig, unwrap } from '../../support/errand-rig.ts';

async function setUp(options = {}) {
  const rig = await createRig();
  const host = await rig.start(options);
  async function question() {
    await expect.poll(() => host.desktop.errandQuestions(), { interval: 10 }).not.toEqual([]);
    return host.desktop.errandQuestions()[0];
  }
  async function answer(decision, remark = '') {
    const { card, digest } = await question();
    unwrap(await host.call('errands.answer', { id: card.id, digest, decision, remark }));
    return card;
  }
  const send = async (prompt, more = {}) => unwrap(await rig.startHere(host, prompt, more)).id;
  const rows = async (id) => reduce([], (await host.call('errands.events', { id })).events);
  const reached = () => rig.agent.acts().flatMap(({ action, target }) => (action === 'reach' ? target : []));
  return { rig, host, question, answer, send, rows, reached };
}

test('a card says what will happen, is in the tray and a notification, and grants that one thing', async () => {
  const { rig, host, question, answer, send, rows, reached } = await setUp();
  const id = await send('do:reach one.test\ndo:reach two.test');
  const { card, digest } = await question();
  expect(card).toMatchObject({ title: 'Reach one.test on the network' });
  await expect.poll(() => host.desktop.tray.mood).toBe('attention');
  expect(host.desktop.notices).toMatchObject([{ title: 'An errand needs your approval', route: `/errands/${id}` }]);
  const allow = { id: card.id, digest, decision: 'allow', remark: '' };
  expect(await host.call('errands.answer', { ...allow, digest: 'another' })).toMatchObject({ code: 'notFound' });
  expect(await host.call('errands.answer', { ...allow, decision: 'allow_everywhere' })).toMatchObject({
    code: 'invalid',
  });
  await answer('allow');
  expect(await host.call('errands.answer', allow)).toMatchObject({ code: 'notFound' });
  await answer('deny', 'Not that one');
  expect((await rig.ended(id)).reply.text).toMatch(/Denied on this computer:\n.*two\.test/);
  expect(reached()).toEqual(['one.test']);
  expect((await rows(id)).filter(({ type }) => type === 'approval')).toMatchObject([
    { decision: 'allow' },
    { decision: 'deny', remark: 'Not that one' },
  ]);
});

test('with nobody at the computer, a request is denied at once and listed', async () => {
  const { rig, host, answer, reached } = await setUp();
  expect((await rig.ended(await rig.ask('do:reach one.test'))).reply.text).toContain('one.test');
  expect(host.desktop.notices.map(({ title }) => title)).not.toContain('An errand needs your approval');

  const gate = rig.gate();
  const watched = await rig.ask(`${gate.step}\ndo:reach watched.test`);
  await host.call('errands.watch', { conversation: watched });
  gate.open();
  await answer('allow');
  await rig.ended(watched);
  host.desktop.hasRecentInput = true;
  const attended = await rig.ask('do:reach attended.test');
  await answer('allow');
  await rig.ended(attended);
  expect(reached()).toEqual(['watched.test', 'attended.test']);
});

test('an unanswered question is denied and the turn goes on; a stop takes its card away', async () => {
  const { rig, send, rows, reached } = await setUp({ timings: { questionMs: 50 } });
  const id = await send('do:reach one.test\ndo:say Went on');
  expect(await rig.ended(id)).toMatchObject({ status: 'done', reply: { text: expect.stringMatching(/^Went on/) } });
  expect(await rows(id)).toContainEqual(expect.objectContaining({ remark: 'Nobody answered in time.' }));
  expect(reached()).toEqual([]);

  const patient = await setUp();
  const stopped = await patient.send('do:reach one.test');
  await patient.question();
  await patient.host.call('errands.stop', { id: stopped });
  expect(await patient.rig.ended(stopped)).toMatchObject({ status: 'stopped' });
  expect([patient.host.desktop.errandQuestions(), patient.reached()]).toEqual([[], []]);
});

test('an errand that waits for an answer holds up no other folder', async () => {
  const { rig, host, question, send } = await setUp();
  await host.call('computer.change', { concurrency: 1 });
  await send('do:reach one.test');
  await question();
  expect(await rig.ended(await rig.ask('Hello', { folder: rig.folder('other') }))).toMatchObject({ status: 'done' });
});

test('an allow for the conversation covers its replies from here, and no other asker, host or conversation', async () => {
  const { rig, answer, send, reached } = await setUp();
  const first = await send('do:reach one.test');
  await answer('allow_for_conversation');
  await rig.ended(first);
  const reply = await send('do:reach one.test\ndo:reach two.test', { replyTo: first });
  expect(await answer('deny')).toMatchObject({ title: expect.stringContaining('two.test') });
  await rig.ended(reply);
  const apart = await send('do:reach one.test');
  await answer('deny');
  await rig.ended(apart);

  // This server cannot name a thread, so the run is handed over by hand.
  rig.proxy.silenceStreams('/errand/work/');
  const fromAfar = await rig.ask('do:reach one.test');
  rig.sendWork({ type: 'run', run: { ...rig.onServer(fromAfar), thread: first } });
  await rig.ended(fromAfar);
  expect(reached()).toEqual(['one.test', 'one.test']);
  const [granted, next] = rig.agent.runs();
  expect(next.pid).not.toBe(granted.pid);
});

test('no card offers the profile, a read-only folder, an agent’s settings or git’s, nor any write to a plan', async () => {
  const { rig, host, answer, send } = await setUp();
  await host.call('computer.allowFolder', { path: rig.folder('archive') });
  await host.call('computer.changeFolder', { path: rig.folder('archive'), access: 'readOnly' });
  for (const name of ['.claude', 'other/.git/hooks']) mkdirSync(join(rig.home, name), { recursive: true });
  const names = ['archive/a.txt', '.claude/settings.json', 'other/.git/config', 'other/.git/hooks/pre-commit'];
  const closed = [join(rig.profile, 'computer.txt'), ...names.map((name) => join(rig.home, name))];
  const open = join(rig.folder('elsewhere'), 'a.txt');
  const id = await send([...closed, open].map((path) => `do:write ${path}`).join('\n'));
  expect(await answer('allow')).toMatchObject({ title: `Write outside the folder: ${open}` });
  await rig.ended(id);
  expect([...closed, open].filter(existsSync)).toEqual([open]);

  await rig.ended(await send(`do:write ${open}.2\ndo:write inside.txt`, { isReadOnly: true }));
  expect([`${open}.2`, join(rig.home, 'work/inside.txt')].filter(existsSync)).toEqual([]);
});

test('the agent’s own question is answered in words', async () => {
  const { rig, answer, send, rows } = await setUp();
  const id = await send('do:question Which colour?');
  expect(await answer('answer', 'Green')).toMatchObject({ question: 'Which colour?', offers: ['answer', 'deny'] });
  await rig.ended(id);
  expect((await rows(id))[0].result.output).toContain('Green');
});
