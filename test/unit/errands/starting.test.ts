import { expect, test } from 'vitest';
import { reduce } from '#shared/conversation/reducer.ts';
import { MAX_EVENT_BYTES } from '#shared/http/limits.ts';
import { endRun, reportDevice } from '#shared/worklyn/device-client.ts';
import { createRig, failedBecause, unwrap } from '../../support/errand-rig.ts';

const NONE_KEPT = { limits: { idleAgents: 0 } };
const origin = { kind: 'atom', atomId: 'task-1', atomType: 'task' };

function resumed({ args }) {
  return /--resume[ =](\S+)/.exec(args.join(' '))?.[1];
}

test('a reply resumes the session, even when its run arrives and ends before the 202', async () => {
  const rig = await createRig();
  const host = await rig.start(NONE_KEPT);
  const first = unwrap(await rig.startHere(host, 'do:say One', { origin }));
  await rig.ended(first.id);
  rig.proxy.inject(({ path }) => path === '/errand', {
    kind: 'rewrite',
    rewrite: (run) => rig.ended(run.id).then(() => run),
  });
  const reply = unwrap(await rig.startHere(host, 'do:say Two', { replyTo: first.id }));
  expect(reply).toMatchObject({ thread: first.id, origin, answer: 'Two' });
  await rig.ended(await rig.ask('do:say Apart'));
  expect(rig.agent.runs().map(resumed)).toEqual([undefined, rig.agent.runs()[0].sessionId, undefined]);
});

test('a reply whose session is gone fails with the reason, and the next one starts afresh', async () => {
  const rig = await createRig();
  const host = await rig.start(NONE_KEPT);
  const send = async (prompt, replyTo?) => rig.ended(unwrap(await rig.startHere(host, prompt, { replyTo })).id);
  const { id } = await send('do:say One');
  expect(await send('do:crash No conversation found', id)).toMatchObject(failedBecause('starts a new session'));
  expect(await send('do:say Three', id)).toMatchObject({ status: 'done', reply: { text: 'Three' } });
  expect(rig.agent.runs().map(resumed)).toEqual([undefined, rig.agent.runs()[0].sessionId, undefined]);
});

test('runs of one thread share a session only within one folder, across restarts too', async () => {
  const rig = await createRig();
  async function askInThread(folder) {
    const host = await rig.start();
    // This server cannot name a thread, so the run is handed over by hand.
    rig.proxy.silenceStreams('/errand/work/');
    const id = await rig.ask('do:say Hi', { folder: rig.folder(folder) });
    rig.sendWork({ type: 'run', run: { ...rig.onServer(id), thread: 'room-1' } });
    await rig.ended(id);
    await host.quit();
  }
  for (const folder of ['a', 'b', 'a']) await askInThread(folder);
  expect(rig.agent.runs().map(resumed)).toEqual([undefined, undefined, rig.agent.runs()[0].sessionId]);
});

test('a start whose answer is lost is not sent again, and keeps its origin', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const ended = [];
  host.errands.onEnded((run) => ended.push(run));
  rig.proxy.inject(({ path }) => path === '/errand', { kind: 'lose-answer' });
  await rig.startHere(host, 'do:long 9000', { origin });
  await expect.poll(() => ended).toMatchObject([{ origin, status: 'done', answer: 'x'.repeat(9000) }]);
  expect(rig.proxy.seen(({ path }) => path === '/errand')).toHaveLength(1);
  await host.call('errands.markSeen', { ids: [ended[0].id] });
  await host.quit();
  expect(rig.boot().errands.endedWithOrigin('main')).toMatchObject([{ id: ended[0].id, seen: true }]);
});

test('a fault of the server is no proof that nothing started, and a refusal is', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const errorAfter = async (status, body) => {
    rig.proxy.inject(({ path }) => path === '/errand', { kind: 'status', status, body });
    return (await rig.startHere(host, 'do:say Hi')).error;
  };
  expect(await errorAfter(502, { ok: false, error: 'Fault.' })).toContain('may have started');
  rig.proxy.heal();
  expect(await errorAfter(400, { ok: false, error: 'Wrong.' })).toBe('Wrong.');
});

test('a run on another computer that ends while the app is closed is found ended afterwards', async () => {
  const rig = await createRig();
  const first = await rig.start();
  const agents = [{ id: 'codex', label: 'Codex', where: ['local'], installed: true }];
  await reportDevice(rig.account.transport, 'laptop', { name: 'Laptop', home: '/home', agents, running: [] });
  const request = { prompt: 'Far away', where: 'local', device: 'laptop', folder: '/home/site' };
  const start = async () => unwrap(await first.call('errands.start', { workspaceId: 'main', request, origin })).id;
  const [id, stopped] = [await start(), await start()];
  unwrap(await first.call('errands.stop', { id: stopped }));
  await expect.poll(() => first.call('errands.get', { id: stopped })).toMatchObject({ status: 'stopped' });
  await first.quit();
  await endRun(rig.account.transport, id, { status: 'done', text: 'Which branch?' });
  const host = rig.boot();
  await expect
    .poll(() => host.errands.endedWithOrigin('main')[1])
    .toMatchObject({ id, place: 'computer', answer: 'Which branch?', isQuestion: true });
  expect([host.desktop.notices.length, rig.agent.runs().length]).toEqual([1, 0]);
});

test('a cloud run is followed by line across a drop and a restart, with no line doubled, past one that is too long', async () => {
  const rig = await createRig();
  const first = await rig.start();
  // This server has no cloud: the proxy answers for one, over the stream of a run that stays open.
  await reportDevice(rig.account.transport, 'idle', {
    name: 'Idle',
    home: '/',
    agents: (await rig.devices())[0].agents,
    running: [],
  });
  const id = await rig.ask('In the cloud', { device: 'idle' });
  const body = { ...rig.onServer(id), where: 'cloud', status: 'running', device: undefined, folder: undefined };
  rig.proxy.inject(({ path }) => path === '/errand', { kind: 'status', status: 202, body });
  const request = { prompt: 'In the cloud', where: 'cloud', thinking: 'high' };
  expect(unwrap(await first.call('errands.start', { workspaceId: 'main', request }))).toMatchObject({
    place: 'cloud',
    thinking: 'high',
  });

  const stream = `GET /errand/${id}`;
  async function print(host, from, lines, expected) {
    await expect
      .poll(() => rig.proxy.openStreams(stream) === 1 && rig.proxy.seen(stream).at(-1).query.get('from'))
      .toBe(from);
    for (const line of lines)
      rig.proxy.writeToStreams(
        `id: ${line}\ndata: ${JSON.stringify({ type: 'output', line, text: `L${line}` })}\n\n`,
        stream,
      );
    await expect
      .poll(async () => reduce([], (await host.call('errands.events', { id })).events))
      .toMatchObject([{ text: expected }]);
  }
  await print(first, '0', [0, 1], 'L0\nL1\n');
  rig.proxy.dropStreams(stream);
  await print(first, '2', [1, 2], 'L0\nL1\nL2\n');
  await first.quit();
  const second = rig.boot();
  await print(second, '3', [3], 'L0\nL1\nL2\nL3\n');
  rig.proxy.writeToStreams(`id: 4\ndata: ${'x'.repeat(MAX_EVENT_BYTES)}\n\n`, stream);
  await print(second, '3', [5], 'L0\nL1\nL2\nL3\nL5\n');
});
