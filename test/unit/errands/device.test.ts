import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_EVENT_BYTES } from '#shared/http/limits.ts';
import { reportDevice } from '#shared/worklyn/device-client.ts';
import { browseDirectories, makeDirectory } from '#shared/worklyn/errand-client.ts';
import { createRig, unwrap } from '../../support/errand-rig.ts';
import { filesHolding } from '../../support/files.ts';

const SLOW = { beatMs: 600_000, backoff: { firstMs: 600_000, longestMs: 600_000 } };

test('beats go out on time and one at a time', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: { beatMs: 50 } });
  await expect.poll(() => rig.beats().length).toBeGreaterThan(5);
  const before = rig.beats().length;
  const release = rig.proxy.hold('PUT /errand/devices/', 1);
  await expect.poll(() => rig.beats().length).toBe(before + 1);
  await host.call('computer.change', { name: 'Studio' });
  unwrap(await browseDirectories(rig.account.transport, host.desktop.status().device.id));
  expect(rig.beats()).toHaveLength(before + 1);
  release();
  await expect.poll(async () => (await rig.devices())[0].name).toBe('Studio');
});

test('a change is reported at once, not at the next beat', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: SLOW });
  await host.call('computer.change', { name: '  Studio ' });
  await expect.poll(rig.devices).toMatchObject([{ name: 'Studio', home: rig.home, live: true }]);
});

test('the first beat does not wait for discovery and carries the agents found last time; runs wait for it', async () => {
  const rig = await createRig();
  const first = await rig.start();
  await first.call('computer.findAgents');
  await first.quit();
  const discovery = Promise.withResolvers();
  const before = rig.beats().length;
  const host = rig.boot({
    wrapAgents: (agents) => ({ ...agents, refresh: () => discovery.promise.then(agents.refresh) }),
  });
  await expect.poll(() => rig.beats()[before]?.agents[0]).toMatchObject({ id: 'claude', installed: true });
  const id = await rig.ask('do:say Found');
  await expect.poll(() => host.call('errands.get', { id })).toMatchObject({ waitingFor: 'agents' });
  expect(rig.onServer(id).status).toBe('waiting');
  discovery.resolve(undefined);
  expect(await rig.ended(id)).toMatchObject({ status: 'done', reply: { text: 'Found' } });
});

test('a work stream that goes silent is reopened, and the held run is taken', async () => {
  const rig = await createRig({ limits: { streamBeatMs: 50 } });
  await rig.start({ timings: { idleMs: 500 } });
  rig.proxy.silenceStreams('/errand/work/');
  expect(await rig.ended(await rig.ask('do:say Heard'))).toMatchObject({ status: 'done' });
  expect(rig.proxy.seen('/errand/work/').length).toBeGreaterThan(1);
});

test.each([
  { kind: 'status', status: 503 },
  { kind: 'html', status: 200 },
  { kind: 'status', status: 401 },
] as const)('the device comes back after being answered with %o', async (fault) => {
  const rig = await createRig();
  const host = await rig.start({ timings: { beatMs: 50 } });
  const { id } = host.desktop.status().device;
  rig.proxy.inject('/errand', fault);
  rig.proxy.dropStreams();
  await expect.poll(() => host.desktop.tray?.mood).toBe('offline');
  expect(await host.desktop.checks()).toMatchObject([
    { name: 'Work stream (main)', ok: false },
    { name: 'Claude Code', ok: true },
  ]);
  rig.proxy.heal();
  await expect.poll(() => host.desktop.status().device).toEqual({ id, live: true });
});

test('on wake, dead sockets are dropped and no timer is waited for', async () => {
  const rig = await createRig();
  const host = await rig.start({ timings: { ...SLOW, requestMs: 600_000 } });
  const heal = rig.proxy.inject('PUT /errand/devices/', { kind: 'hang' });
  await host.call('computer.change', { name: 'Asleep' });
  await expect.poll(() => rig.beats().at(-1).name).toBe('Asleep');
  rig.proxy.silenceStreams();
  const id = await rig.ask('do:say Awake');
  heal();
  host.desktop.wake();
  expect(await rig.ended(id)).toMatchObject({ status: 'done' });
});

test('the id lasts across restarts, differs by workspace, and is replaced when another account holds it', async () => {
  const rig = await createRig();
  const first = await rig.start();
  const other = rig.server.addAccount();
  first.connect('other', other.transport);
  await rig.ready(other);
  const [{ id }] = await rig.devices();
  expect((await rig.devices(other))[0].id).not.toBe(id);
  await first.quit();
  const second = await rig.start();
  expect(second.desktop.status().device.id).toBe(id);

  await second.workspaces.signOut('main', { erase: false });
  expect(await rig.devices()).toEqual([]);
  unwrap(await reportDevice(other.transport, id, { name: 'Twin', home: '/', agents: [], running: [] }));
  second.connect('main', rig.account.transport);
  await expect.poll(() => second.desktop.status().device).toMatchObject({ live: true });
  await rig.ready();
  expect((await rig.devices())[0].id).not.toBe(id);
});

test('signing out ends the runs, reports them, and removes the device', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const ids = [await rig.ask('do:hang'), await rig.ask('do:say Never')];
  await rig.spawned(1);
  await expect.poll(() => host.call('errands.list', { workspaceId: 'main' })).toHaveLength(2);
  await host.workspaces.signOut('main', { erase: false });
  for (const id of ids)
    expect(rig.onServer(id)).toMatchObject({
      status: 'failed',
      reply: { text: expect.stringContaining('signed out') },
    });
  expect([await rig.devices(), rig.agent.survivors(), rig.agent.runs().length]).toEqual([[], [], 1]);
});

test.each([true, false])('signing out with erase %s: an undelivered answer stays either way', async (erase) => {
  const rig = await createRig();
  const host = await rig.start();
  const delivery = (id) => expect.poll(async () => (await host.call('errands.get', { id }))?.delivery);
  const delivered = await rig.ask('do:say Confidential');
  await delivery(delivered).toBe('delivered');
  rig.proxy.inject('/errand/end/', { kind: 'status', status: 404, body: { ok: false, code: 'notFound' } });
  const undelivered = await rig.ask('do:say Only here');
  await delivery(undelivered).toBe('undelivered');
  await host.call('errands.markSeen', { ids: [undelivered] });

  await host.workspaces.signOut('main', { erase });
  expect(filesHolding(rig.profile, 'Confidential')).toEqual(erase ? [] : ['workspaces/main/errands.db']);
  host.connect('main', rig.account.transport);
  const kept = await host.call('errands.list', { workspaceId: 'main' });
  expect(kept.map(({ id }) => id)).toEqual(erase ? [undelivered] : [undelivered, delivered]);
  expect(await host.call('errands.events', { id: undelivered })).toMatchObject({ events: [{ text: 'Only here' }] });
});

test('folders are browsed and made through the server', async () => {
  const rig = await createRig();
  const { id } = (await rig.start()).desktop.status().device;
  const { transport } = rig.account;
  const made = { name: 'Notes', path: join(rig.home, 'Notes') };
  expect(unwrap(await makeDirectory(transport, id, { parent: '~', name: 'Notes' }))).toEqual(made);
  expect(unwrap(await browseDirectories(transport, id, '~/'))).toEqual({ path: '~/', directories: [made] });
  expect(unwrap(await browseDirectories(transport, id, rig.profile))).toEqual({ path: rig.profile, directories: [] });
  expect(await makeDirectory(transport, id, { parent: '~', name: 'Notes' })).toMatchObject({ code: 'nameTaken' });
  expect(await makeDirectory(transport, id, { parent: rig.root, name: 'Out' })).toMatchObject({ code: 'forbidden' });
});

test('one run and one make that arrive on three connections and after a restart give one spawn and one folder', async () => {
  const rig = await createRig();
  let host = await rig.start();
  const id = await rig.ask('do:say Once');
  const run = { ...rig.onServer(id), status: 'waiting' };
  const answers = () => rig.proxy.seen('PUT /errand/directories/').map(({ body }) => JSON.parse(body));
  for (let connection = 1; connection <= 4; connection++) {
    await expect.poll(() => rig.proxy.openStreams('/errand/work/')).toBe(1);
    rig.sendWork({ type: 'run', run });
    rig.sendWork({ type: 'make', id: 'asking', parent: '~/work', name: 'Once' });
    await expect.poll(() => answers()[connection - 1]).toEqual({ make: 'asking', path: join(rig.home, 'work/Once') });
    if (connection === 3) {
      await rig.ended(id);
      await host.quit();
      rmdirSync(join(rig.home, 'work/Once'));
      host = await rig.start();
    } else {
      rig.proxy.dropStreams('/errand/work/');
      await expect.poll(() => rig.proxy.seen('/errand/work/').length).toBeGreaterThan(connection);
    }
  }
  expect([rig.agent.runs().length, readdirSync(join(rig.home, 'work'))]).toEqual([1, []]);
});

test('a malformed event is set aside, and the next one is served', async () => {
  const rig = await createRig();
  const host = await rig.start();
  rig.sendWork({ type: 'run', run: 7 });
  expect(await rig.ended(await rig.ask('do:say Fine'))).toMatchObject({ status: 'done' });
  expect(host.desktop.logged).toContainEqual({ event: 'work event set aside' });
});

test('an event over the limit is set aside, and the work behind it comes on the same connection', async () => {
  const rig = await createRig();
  const host = await rig.start();
  rig.sendWork({ type: 'browse', path: 'x'.repeat(MAX_EVENT_BYTES) });
  expect(await rig.ended(await rig.ask('do:say Fine'))).toMatchObject({ status: 'done' });
  expect(host.desktop.logged).toContainEqual({ event: 'work event set aside' });
  expect(rig.proxy.seen('/errand/work/')).toHaveLength(1);
});

test('the built-in agent and the sample folder are for the local workspace only', async () => {
  const rig = await createRig();
  const host = await rig.start();
  const builtIn = expect.objectContaining({ id: 'builtin' });
  expect((await rig.devices())[0].agents).not.toContainEqual(builtIn);
  expect(existsSync(join(rig.home, 'Worklyn Sample'))).toBe(false);
  rig.sendWork({
    type: 'run',
    run: { ...(await rig.ended(await rig.ask('do:say Hi'))), id: 'forged', agent: 'builtin' },
  });
  await expect.poll(() => host.call('errands.get', { id: 'forged' })).toMatchObject({ problem: { code: 'missing' } });

  const local = rig.server.addAccount();
  host.connect('local', local.transport, 'local');
  await rig.ready(local);
  expect((await rig.devices(local))[0].agents).toContainEqual(builtIn);
  const id = await rig.ask('Read README.md', { agent: 'builtin', folder: '~/Worklyn Sample' }, local);
  expect((await rig.ended(id, local)).reply.text).toContain('Sample folder');
});

test('a journal that will not open is left alone and explained, and other workspaces go on', async () => {
  const rig = await createRig();
  const host = await rig.start();
  mkdirSync(join(rig.profile, 'workspaces/broken'));
  mkdirSync(join(rig.profile, 'workspaces/broken/errands.db'));
  host.connect('broken', rig.server.addAccount().transport);
  expect(host.desktop.computer().devices.broken).toMatchObject({
    live: false,
    problem: expect.stringContaining('cannot be opened'),
  });
  expect(await rig.ended(await rig.ask('do:say Fine'))).toMatchObject({ status: 'done' });
});
