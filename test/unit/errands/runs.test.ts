import { readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVENT_LIMITS } from '#electron/errands/runs/event-log.ts';
import { stopErrand } from '#shared/worklyn/errand-client.ts';
import { createRig, failedBecause } from '../../support/errand-rig.ts';
import { MISSES_DAEMONS } from '../../support/fake-agent.ts';

test('a run is named in a beat, taken, run in its folder, answered and announced once', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const id = await rig.ask('do:write note.txt\ndo:deny rm -r /srv\ndo:say Written', { model: 'small' });
  const text =
    'Written\n\nDenied on this computer:\n- Bash: rm -r /srv\n\nChanged 1 file (+1 -0):\n- note.txt (added, +1 -0)';
  expect(await rig.ended(id)).toMatchObject({ status: 'done', reply: { text } });
  expect(readFileSync(join(rig.home, 'work/note.txt'), 'utf8')).toBe('hello\n');
  expect(rig.agent.runs()[0].args.join(' ')).toMatch(/--model[ =]small/);
  const [taken] = rig.proxy.seen('/errand/start/');
  expect(rig.beats().findLast(({ at }) => at < taken.at)).toMatchObject({ running: [id], status: 200 });
  await expect.poll(() => rig.beats().at(-1).running).toEqual([]);
  expect(await host.call('errands.get', { id })).toMatchObject({
    answer: 'Written',
    delivery: 'delivered',
    seen: false,
  });
  expect((await host.call('errands.events', { id })).events).toContainEqual(
    expect.objectContaining({ type: 'toolCall', name: 'Write' }),
  );
  expect(host.desktop.notices).toEqual([
    { title: 'Errand done', body: 'do:write note.txt', route: `/errands/${id}`, workspaceId: 'main' },
  ]);
  expect(JSON.stringify(host.desktop.logged)).not.toMatch(/note\.txt|Written/);
});

test('a long prompt arrives whole; a long answer is cut for the server and kept whole here', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const prompt = '--help "a" \'b\' %PATH% & é\ndo:long 30000\n'.padEnd(20_000, 'z');
  const id = await rig.ask(prompt);
  expect((await rig.ended(id)).reply.text).toMatch(/^…x{7000,}\n\n\(This is the end of an answer of 30000 characters/);
  expect(rig.agent.runs()[0].prompt).toContain(prompt);
  expect((await host.call('errands.get', { id })).answer).toHaveLength(30_000);
});

test('a folder outside the policy fails with the reason, and no agent starts', async () => {
  const rig = await createRig();
  await rig.start();
  symlinkSync(rig.root, join(rig.folder('work'), 'out'));
  for (const [folder, reason] of [
    ['~', 'home folder itself'],
    ['~/work/out/agents', 'outside'],
    ['~/gone', 'no folder'],
  ]) {
    expect(await rig.ended(await rig.ask('do:say No', { folder }))).toMatchObject(failedBecause(reason));
  }
  expect(rig.agent.runs()).toEqual([]);
});

test("an agent's failure reaches the asker with its cause", async () => {
  const rig = await createRig();
  await rig.start();
  expect(await rig.ended(await rig.ask('do:error Out of credit'))).toMatchObject(failedBecause('Out of credit'));
});

test('three run at a time across workspaces, one per folder and in order; the computer stays awake meanwhile', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const other = rig.server.addAccount();
  host.connect('other', other.transport);
  await rig.ready(other);
  const gate = rig.gate();
  const ask = (folder, asker = rig.account) => rig.ask(gate.step, { folder: rig.folder(folder) }, asker);
  const [first, sameFolder, inside, second, third] = [
    await ask('a'),
    await ask('a'),
    await ask('a/in'),
    await ask('b'),
    await ask('c'),
  ];
  await rig.spawned(3);
  const fourth = await ask('d', other);
  await expect.poll(() => host.call('errands.get', { id: fourth })).toMatchObject({ waitingFor: 'turn' });
  const statuses = [first, sameFolder, inside, second, third].map((id) => rig.onServer(id).status);
  expect(statuses).toEqual(['running', 'waiting', 'waiting', 'running', 'running']);
  expect([host.desktop.awake, host.desktop.quitReason()]).toEqual([1, '3 errands are running, and will be stopped.']);
  await expect.poll(() => host.desktop.tray.items[0].label).toBe('Working, 3 running, 3 waiting');

  await host.call('computer.change', { concurrency: 4 });
  await rig.spawned(4);
  gate.open();
  await rig.ended(inside);
  expect(
    rig.agent
      .runs()
      .slice(4)
      .map(({ cwd }) => cwd),
  ).toEqual([rig.folder('a'), rig.folder('a/in')]);
  await expect.poll(() => [host.desktop.awake, host.desktop.quitReason()]).toEqual([0, undefined]);
});

test('a folder that is swapped for a link while its run waits is refused', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const gate = rig.gate();
  await rig.ask(gate.step);
  const id = await rig.ask('do:say No', { folder: rig.folder('work/in') });
  await expect.poll(() => host.call('errands.get', { id })).toMatchObject({ waitingFor: 'turn' });
  rmSync(join(rig.home, 'work/in'), { recursive: true });
  symlinkSync(rig.root, join(rig.home, 'work/in'));
  gate.open();
  expect(await rig.ended(id)).toMatchObject(failedBecause('outside'));
});

test('a folder that is removed from the list while its run is being taken is refused', async () => {
  const rig = await createRig();
  const host = await rig.start();
  rig.proxy.inject('/errand/start/', { kind: 'status', status: 503 });
  const id = await rig.ask('do:say No');
  await expect.poll(() => rig.proxy.seen('/errand/start/').length).toBeGreaterThan(0);
  await host.call('computer.changeFolder', { path: rig.home });
  rig.proxy.heal();
  expect(await rig.ended(id)).toMatchObject(failedBecause('outside'));
  expect(rig.agent.runs()).toEqual([]);
});

test.skipIf(MISSES_DAEMONS)(
  'stop ends the whole tree, and a run that is stopped while it waits never starts',
  async () => {
    const rig = await createRig();
    const host = await rig.start();
    const [running, waiting] = [await rig.ask('do:daemon\ndo:stubborn\ndo:hang'), await rig.ask('do:say Never')];
    await expect.poll(() => rig.agent.survivors().length).toBe(2);
    await stopErrand(rig.account.transport, waiting);
    await expect.poll(() => host.call('errands.get', { id: waiting })).toMatchObject({ status: 'stopped' });
    await stopErrand(rig.account.transport, running);
    expect(await rig.ended(running)).toMatchObject({ status: 'stopped' });
    expect([rig.agent.survivors(), rig.agent.runs().length]).toEqual([[], 1]);
  },
);

test('"Stop all errands" works with no network, and the server hears of it later', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const ids = [await rig.ask('do:hang'), await rig.ask('do:say Never')];
  await rig.spawned(1);
  await expect.poll(() => host.desktop.tray?.items[0].label).toBe('Working, 1 running, 1 waiting');
  rig.proxy.setOffline(true);
  host.desktop.tray.items.find(({ label }) => label === 'Stop all errands').action();
  await expect.poll(rig.agent.survivors).toEqual([]);
  rig.proxy.setOffline(false);
  for (const id of ids) expect(await rig.ended(id)).toMatchObject({ status: 'stopped' });
  expect(rig.agent.runs()).toHaveLength(1);
});

test.each([
  [{ paused: true }, 'is paused'],
  [{ askFirst: true }, 'nobody answered'],
])('with %o, an errand fails after a short time and never runs', async (change, reason) => {
  const rig = await createRig();
  const host = await rig.start({ timings: { holdMs: { resume: 100, approval: 100 } } });
  await host.call('computer.change', change);
  expect(await rig.ended(await rig.ask('do:say Never'))).toMatchObject(failedBecause(reason));
  await host.call('computer.change', { paused: false, askFirst: false });
  await rig.ended(await rig.ask('do:say Next'));
  expect(rig.agent.runs()).toHaveLength(1);
});

test('a held errand runs once resumed and allowed, and fails when declined', async () => {
  const rig = await createRig();
  const host = await rig.start();
  await host.call('computer.change', { paused: true, askFirst: true });
  const [allowed, declined] = [await rig.ask('do:say Allowed'), await rig.ask('do:say Declined')];
  await expect.poll(() => host.call('errands.get', { id: declined })).toMatchObject({ waitingFor: 'resume' });
  await host.call('computer.change', { paused: false });
  await expect.poll(() => host.desktop.tray?.mood).toBe('attention');
  expect(host.desktop.notices.map(({ title }) => title)).toEqual(['Run this errand?', 'Run this errand?']);
  await host.call('errands.decide', { id: allowed, allow: true });
  await host.call('errands.decide', { id: declined, allow: false });
  expect(await rig.ended(allowed)).toMatchObject({ status: 'done' });
  expect(await rig.ended(declined)).toMatchObject(failedBecause('declined'));
});

test("a folder's access level reaches the agent", async () => {
  const rig = await createRig();
  const turns = [];
  const host = await rig.start({
    wrapAgents: (agents) => ({ ...agents, runTurn: (turn) => turns.push(turn) && agents.runTurn(turn) }),
  });
  await host.call('computer.changeFolder', { path: rig.home });
  await host.call('computer.allowFolder', { path: rig.folder('work') });
  await host.call('computer.changeFolder', { path: rig.folder('work'), access: 'readOnly' });
  const id = await rig.ask('do:say One');
  await rig.ended(id);
  await host.call('errands.trustFolderOf', { id });
  await rig.ended(await rig.ask('do:say Two'));
  expect(turns).toMatchObject([
    { access: 'readOnly', trusted: false },
    { access: 'readOnly', trusted: true },
  ]);
  expect(await rig.ended(await rig.ask('No', { folder: rig.folder('other') }))).toMatchObject(failedBecause('outside'));
  expect(await host.call('computer.allowFolder', { path: rig.profile })).toMatchObject({ code: 'forbidden' });
});

test('200 MB of output leaves the heartbeat going and the log bounded', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: { beatMs: 100 } });
  const id = await rig.ask('do:flood 200\ndo:say End');
  await expect.poll(() => rig.onServer(id).status, { timeout: 100_000 }).toBe('done');
  expect(rig.beats().filter(({ running }) => running.includes(id)).length).toBeGreaterThan(3);
  const { events } = await host.call('errands.events', { id });
  expect(JSON.stringify(events).length).toBeLessThan(EVENT_LIMITS.run * 1.1);
  expect(events.at(-1).text).toContain('later steps are not kept');
  expect((await host.call('errands.get', { id })).answer).toBe('End');
  await host.quit();
  expect(statSync(join(rig.profile, 'workspaces/main/errands.db')).size).toBeLessThan(EVENT_LIMITS.run * 1.2);
}, 120_000);
