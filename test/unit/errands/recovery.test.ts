import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openHostJournal } from '#electron/agents/journal.ts';
import { openJournal } from '#electron/errands/runs/journal.ts';
import { firstRecord } from '#electron/errands/runs/stored-run.ts';
import { closeRun } from '#electron/local/worklyn/errands/runs.ts';
import { MAX_RESPONSE_BYTES } from '#shared/http/limits.ts';
import { createRig, failedBecause } from '../../support/errand-rig.ts';
import { isAlive, MISSES_DAEMONS } from '../../support/fake-agent.ts';

test('a take whose answer is lost is never run, and ends failed', async () => {
  const rig = await createRig();
  await rig.start();
  rig.proxy.inject('/errand/start/', { kind: 'lose-answer' }, 1);
  expect(await rig.ended(await rig.ask('do:say Never'))).toMatchObject(failedBecause('did not confirm'));
  expect(rig.agent.runs()).toEqual([]);
});

test('a take that never reached the server is tried again, and meanwhile holds up no other workspace', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: { takeMs: 200 } });
  const other = rig.server.addAccount();
  host.connect('other', other.transport);
  await rig.ready(other);
  rig.proxy.inject('/errand/start/', { kind: 'status', status: 503 });
  const id = await rig.ask('do:say Late');
  await expect.poll(() => rig.proxy.seen('/errand/start/').length).toBeGreaterThan(0);
  expect(await rig.ended(await rig.ask('do:say Soon', {}, other), other)).toMatchObject({ status: 'done' });
  rig.proxy.heal();
  expect(await rig.ended(id)).toMatchObject({ status: 'done' });
});

test('a report whose answer is over the limit is not sent again, and the outcome is kept here', async () => {
  const rig = await createRig();
  const host = await rig.start();
  rig.proxy.inject('/errand/end/', { kind: 'status', status: 200, body: 'x'.repeat(MAX_RESPONSE_BYTES) });
  const id = await rig.ask('do:say Kept');
  await expect.poll(() => host.call('errands.get', { id })).toMatchObject({ delivery: 'undelivered', answer: 'Kept' });
  expect(rig.proxy.seen('/errand/end/')).toHaveLength(1);
});

test('an answer outlasts a failing /errand/end and a kill, and every beat until then names its run', async () => {
  const rig = await createRig();
  const kill = rig.spawnHost();
  await rig.ready();
  rig.proxy.inject('/errand/end/', { kind: 'status', status: 503 });
  const id = await rig.ask('do:say Kept');
  await expect.poll(() => rig.proxy.seen('/errand/end/').length).toBeGreaterThan(2);
  await kill('SIGKILL');
  const before = rig.beats().length;
  rig.boot({ timings: { beatMs: 50 } });
  await expect.poll(() => rig.beats().length).toBeGreaterThan(before + 3);
  const [taken] = rig.proxy.seen('/errand/start/');
  expect(rig.beats().filter(({ at, running }) => at > taken.at && !running.includes(id))).toEqual([]);
  rig.proxy.heal();
  expect(await rig.ended(id)).toMatchObject({ status: 'done', reply: { text: 'Kept' } });
  expect(rig.agent.runs()).toHaveLength(1);
});

test.skipIf(MISSES_DAEMONS)(
  'after a kill, the orphans are ended, the run fails and is not repeated, and the waiting one runs',
  async () => {
    const rig = await createRig();
    const kill = rig.spawnHost();
    await rig.ready();
    const [cut, waiting] = [await rig.ask('do:daemon\ndo:stubborn\ndo:hang'), await rig.ask('do:say Next')];
    await expect.poll(() => rig.agent.survivors().length).toBe(2);
    await kill('SIGKILL');
    expect(rig.agent.survivors()).toHaveLength(2);
    rig.boot({ limits: { idleAgents: 0 } });
    expect(await rig.ended(cut)).toMatchObject(failedBecause('closed unexpectedly'));
    expect(await rig.ended(waiting)).toMatchObject({ status: 'done' });
    expect([rig.agent.survivors(), rig.agent.runs().length]).toEqual([[], 2]);
  },
);

test('a kill after the agent has printed its result loses neither the answer nor the steps', async () => {
  const rig = await createRig();
  // An agent that will not go keeps the run from being reported for a long time.
  const kill = rig.spawnHost({ limits: { resultGraceMs: 600_000, idleAgents: 0 } });
  await rig.ready();
  const id = await rig.ask('do:write note.txt\ndo:say Kept\ndo:linger');
  const journal = new DatabaseSync(join(rig.profile, 'workspaces/main/errands.db'), { readOnly: true });
  await expect.poll(() => journal.prepare('SELECT record FROM runs').get()?.record).toContain('"answer":"Kept"');
  journal.close();
  await kill('SIGKILL');
  expect(rig.onServer(id).status).toBe('running');
  const host = rig.boot();
  const text = 'Kept\n\nChanged 1 file (+1 -0):\n- note.txt (added, +1 -0)';
  expect(await rig.ended(id)).toMatchObject({ status: 'done', reply: { text } });
  const { events } = await host.call('errands.events', { id });
  expect(events.map(({ type }) => type)).toEqual(['toolCall', 'toolResult', 'text']);
  expect([rig.agent.survivors(), rig.agent.runs().length]).toEqual([[], 1]);
});

test('a process that merely has the pid of a lost agent is spared', async () => {
  const rig = await createRig();
  const stranger = spawn('/bin/sleep', ['600']);
  onTestFinished(() => void stranger.kill());
  const journal = openJournal(join(rig.profile, 'workspaces/main'), console);
  const lost = {
    id: 'lost',
    account: '',
    where: 'local',
    agent: 'claude',
    prompt: 'Lost',
    status: 'running',
    startedAt: '',
  } as const;
  journal.add({ ...firstRecord(lost, 'main', 'here'), phase: { name: 'running' } });
  journal.close();
  const hostJournal = openHostJournal(join(rig.profile, 'agents.sqlite'));
  hostJournal.addProcess({
    identity: { pid: stranger.pid, started: 'earlier' },
    folder: rig.home,
    scratch: rig.folder('scratch'),
  });
  hostJournal.close();
  const host = rig.boot();
  await expect.poll(() => host.call('errands.get', { id: 'lost' })).toMatchObject({ problem: { code: 'crashed' } });
  expect(isAlive(stranger.pid)).toBe(true);
});

test.skipIf(MISSES_DAEMONS)(
  'quitting leaves no process, reports the running errand, and leaves the waiting one for next time',
  async () => {
    const rig = await createRig();
    const host = await rig.start();
    const [cut, waiting] = [await rig.ask('do:daemon\ndo:stubborn\ndo:hang'), await rig.ask('do:say Next')];
    await expect.poll(() => rig.agent.survivors().length).toBe(2);
    await host.quit();
    expect(rig.agent.survivors()).toEqual([]);
    expect(rig.onServer(cut)).toMatchObject(failedBecause('was quit'));
    expect(rig.onServer(waiting).status).toBe('waiting');
    rig.boot();
    expect(await rig.ended(waiting)).toMatchObject({ status: 'done' });
  },
);

test('a hold that ran out while the app was closed does not start afresh', async () => {
  const rig = await createRig();
  const first = await rig.start({ timings: { holdMs: { resume: 1000, approval: 1000 } } });
  await first.call('computer.change', { paused: true });
  const id = await rig.ask('do:say Never');
  await expect.poll(() => first.call('errands.get', { id })).toMatchObject({ expiresAt: expect.any(Number) });
  const { expiresAt } = await first.call('errands.get', { id });
  await first.quit();
  await first.call('computer.change', { paused: false });
  await expect.poll(() => Date.now()).toBeGreaterThan(expiresAt);
  rig.boot();
  expect(await rig.ended(id)).toMatchObject(failedBecause('is paused'));
});

test('a run that the server closed during a gap is shown so, goes on, and keeps its answer as undelivered', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: { beatMs: 100, requestMs: 300 } });
  const gate = rig.gate();
  const id = await rig.ask(`${gate.step}\ndo:say Too late`);
  await rig.spawned(1);
  await expect.poll(() => rig.proxy.openStreams(`/errand/${id}`)).toBe(1);
  const heal = rig.proxy.inject('/errand', { kind: 'hang' });
  rig.proxy.silenceStreams();
  closeRun(rig.server.backend, rig.onServer(id), 'interrupted');
  await expect.poll(() => host.desktop.status().device.live).toBe(false);
  heal();
  await expect
    .poll(() => host.call('errands.get', { id }))
    .toMatchObject({ status: 'running', closedAs: 'interrupted' });
  gate.open();
  await expect
    .poll(() => host.call('errands.get', { id }))
    .toMatchObject({ status: 'done', answer: 'Too late', delivery: 'undelivered' });
});

test.each([400, 404])('a report answered %i is final, and the answer is kept', async (status) => {
  const rig = await createRig();
  const host = await rig.start();
  rig.proxy.inject('/errand/end/', { kind: 'status', status, body: { ok: false, code: 'notFound', error: 'No.' } });
  const id = await rig.ask('do:say Mine');
  await expect.poll(() => host.call('errands.get', { id })).toMatchObject({ answer: 'Mine', delivery: 'undelivered' });
  await expect.poll(() => rig.beats().at(-1).running).toEqual([]);
  expect(rig.proxy.seen('/errand/end/')).toHaveLength(1);
});
