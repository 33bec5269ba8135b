import { expect, test } from 'vitest';
import { createSilenceCheck } from '#electron/local/worklyn/errands/silence.ts';
import { checkSchema } from './openapi.ts';
import { type Answer, type Caller, DAY, openWorkspace } from './workspace.ts';

const AGENTS = [
  { id: 'codex', label: 'Codex', where: ['local'], installed: false, install: 'npm install -g @openai/codex' },
  { id: 'claude', label: 'Claude Code', where: ['local'], installed: true },
];
const REQUEST = { prompt: 'Tidy up', where: 'local', device: 'laptop', folder: '/home/user/work' };

function beat(caller: Caller, running: string[] = []): Promise<Answer> {
  return caller.ask('PUT /errand/devices/laptop', { name: 'Laptop', home: '/home/user', agents: AGENTS, running });
}

async function waitingRun(caller: Caller): Promise<string> {
  return (await caller.ask('POST /errand', REQUEST)).body.id;
}

async function takenRun(caller: Caller): Promise<string> {
  const id = await waitingRun(caller);
  await caller.ask(`POST /errand/start/${id}`, { device: 'laptop' });
  return id;
}

async function replay(caller: Caller, id: string): Promise<unknown[]> {
  const { events, ended } = await caller.follow(`/errand/${id}`);
  await ended;
  return events.map(({ data }) => data);
}

test('a computer is live for 30 seconds, kept for 30 days, and held by its first account', async () => {
  const { me, other, clock } = await openWorkspace();
  const devices = async (caller: Caller): Promise<unknown> => (await caller.ask('GET /errand/devices')).body.devices;
  expect((await beat(me)).body).toMatchObject({ id: 'laptop', name: 'Laptop', live: true, agents: AGENTS });
  expect([(await beat(other)).status, await devices(other)]).toEqual([404, []]);
  for (const request of ['DELETE /errand/devices', 'GET /errand/work', 'GET /errand/directories']) {
    expect(await other.refusal(`${request}/laptop`)).toBe('404 notFound');
  }
  expect(await me.refusal('PUT /errand/devices/laptop', { name: 'Laptop' })).toBe('400 invalid');
  clock.now += 30_000;
  expect(await devices(me)).toMatchObject([{ live: true }]);
  clock.now += 1;
  expect(await devices(me)).toMatchObject([{ live: false }]);
  clock.now += 30 * DAY;
  expect([await devices(me), (await beat(other)).status]).toEqual([[], 200]);
});

test('a run is refused with the code for its cause', async () => {
  const { me, other, clock } = await openWorkspace();
  await beat(me);
  const cases: [object, string][] = [
    [{ prompt: '' }, '400 invalid'],
    [{ prompt: 'x'.repeat(20_001) }, '400 invalid'],
    [{ folder: undefined }, '400 invalid'],
    [{ device: undefined }, '400 invalid'],
    [{ thread: 'x' }, '400 invalid'],
    [{ device: 'unknown' }, '404 notFound'],
    [{ agent: 'codex' }, '422 agentMissing'],
    [{ where: 'cloud' }, '502 sandboxUnavailable'],
  ];
  for (const [change, refusal] of cases)
    expect(await me.refusal('POST /errand', { ...REQUEST, ...change })).toBe(refusal);
  expect(await other.refusal('POST /errand', REQUEST)).toBe('404 notFound');
  expect((await me.ask('POST /errand', { ...REQUEST, prompt: 'x'.repeat(20_000) })).status).toBe(202);
  clock.now += 31_000;
  expect(await me.refusal('POST /errand', REQUEST)).toBe('503 deviceUnreachable');
});

test('a run is handed over, taken once, ended once, replayed, and kept for seven days', async () => {
  const { me, other, clock } = await openWorkspace();
  await beat(me);
  const work = await me.follow('/errand/work/laptop');
  const { body: run } = await me.ask('POST /errand', { ...REQUEST, model: 'small' });
  expect(run).toMatchObject({ ...REQUEST, status: 'waiting', agent: 'claude', model: 'small', account: 'me' });
  const follower = await me.follow(`/errand/${run.id}`);
  await expect.poll(() => work.events).toMatchObject([{ name: 'run', data: { type: 'run', run } }]);
  checkSchema('ErrandRun', work.events[0]?.data.run);

  const start = `POST /errand/start/${run.id}`;
  expect(await me.refusal(start, { device: 'desktop' })).toBe('404 notFound');
  expect(await other.refusal(start, { device: 'laptop' })).toBe('404 notFound');
  expect((await me.ask(start, { device: 'laptop' })).body.status).toBe('running');
  expect(await me.refusal(start, { device: 'laptop' })).toBe('404 notFound');
  expect(follower.events).toEqual([]);

  const text = `${'🙂'.repeat(7999)}?`;
  const end = `POST /errand/end/${run.id}`;
  expect(await other.refusal(end, { status: 'done', text })).toBe('404 notFound');
  const { body: ended } = await me.ask(end, { status: 'done', text: `Cut off ${text}` });
  expect((await me.ask(end, { status: 'failed', text: 'Late' })).body).toEqual(ended);
  expect((await me.ask(`DELETE /errand/${run.id}`)).body).toEqual(ended);
  const events = [
    { type: 'reply', kind: 'question', text },
    { type: 'done', status: 'done' },
  ];
  await follower.ended;
  expect([follower.events.map(({ data }) => data), await replay(me, run.id)]).toEqual([events, events]);
  expect(await other.refusal(`GET /errand/${run.id}`)).toBe('404 notFound');
  clock.now += 7 * DAY + 1;
  expect(await me.refusal(`GET /errand/${run.id}`)).toBe('404 notFound');
});

test('held work is sent once on a connection, and again on the next', async () => {
  const { me } = await openWorkspace();
  await beat(me);
  const first = await me.follow('/errand/work/laptop');
  const held = await waitingRun(me);
  const stopping = await takenRun(me);
  expect((await me.ask(`DELETE /errand/${stopping}`)).body.status).toBe('running');
  const second = await me.follow('/errand/work/laptop');
  const told = ({ events }: typeof first): string[] =>
    events.map(({ data }) => `${data.type} ${data.id ?? data.run.id}`);
  await expect.poll(() => told(first)).toEqual([`run ${held}`, `run ${stopping}`, `stop ${stopping}`]);
  await expect.poll(() => told(second)).toEqual([`run ${held}`, `stop ${stopping}`]);
  await me.ask(`POST /errand/end/${stopping}`, { status: 'stopped', text: 'Dropped' });
  expect(await replay(me, stopping)).toEqual([{ type: 'done', status: 'stopped' }]);
});

test('the work stream says that it is alive with comment lines', async () => {
  const { me } = await openWorkspace({ limits: { streamBeatMs: 10 } });
  await beat(me);
  let text = '';
  for await (const chunk of (await me.transport('/errand/work/laptop')).body ?? []) {
    text += Buffer.from(chunk);
    if (text.length >= 9) break;
  }
  expect(text).toMatch(/^(:\n\n){3}/);
});

test('a waiting run, and one on a computer that is not live, stop at once', async () => {
  const { me, clock } = await openWorkspace();
  await beat(me);
  const [waiting, taken] = [await waitingRun(me), await takenRun(me)];
  expect((await me.ask(`DELETE /errand/${waiting}`)).body.status).toBe('stopped');
  clock.now += 31_000;
  expect((await me.ask(`DELETE /errand/${taken}`)).body.status).toBe('stopped');
});

test('a taken run that a heartbeat does not name is interrupted for good', async () => {
  const { me } = await openWorkspace();
  await beat(me);
  const [named, dropped, waiting] = [await takenRun(me), await takenRun(me), await waitingRun(me)];
  await beat(me, [named]);
  await beat(me, [named, dropped]);
  const statuses = [named, dropped, waiting].map(
    async (id) => (await me.ask(`POST /errand/end/${id}`, { status: 'failed', text: 'Why' })).body.status,
  );
  expect(await Promise.all(statuses)).toEqual(['failed', 'interrupted', 'failed']);
});

test("a silent computer's run is interrupted, but not merely because both slept", async () => {
  const asleep = await openWorkspace();
  await beat(asleep.me);
  const survivor = await takenRun(asleep.me);
  const check = createSilenceCheck(asleep.server.backend);
  check();
  asleep.clock.now += DAY;
  check();
  expect((await asleep.me.ask(`POST /errand/end/${survivor}`, { status: 'done', text: '' })).body.status).toBe('done');

  const { me } = await openWorkspace({ limits: { runSilenceMs: 40 } });
  await beat(me);
  expect(await replay(me, await takenRun(me))).toEqual([{ type: 'done', status: 'interrupted' }]);
});

test('removing a computer frees its id, and ends its stream and its runs', async () => {
  const { me, other } = await openWorkspace();
  await beat(me);
  const runs = [await waitingRun(me), await takenRun(me)];
  const work = await me.follow('/errand/work/laptop');
  expect((await me.ask('DELETE /errand/devices/laptop')).body).toEqual({ ok: true });
  expect(await work.ended).toMatchObject({ ok: true });
  for (const id of runs) expect(await replay(me, id)).toEqual([{ type: 'done', status: 'interrupted' }]);
  expect((await beat(other)).status).toBe(200);
});

test('a listing is asked of the computer, and served again for 15 seconds', async () => {
  const { me, clock } = await openWorkspace();
  await beat(me);
  const work = await me.follow('/errand/work/laptop');
  const browse = async (query: string, path: string): Promise<void> => {
    const listing = { path, directories: [{ name: 'work', path: '/home/user/work' }] };
    const asked = me.ask(`GET /errand/directories/laptop${query}`);
    await expect.poll(() => work.events.shift()?.data).toEqual({ type: 'browse', path });
    await me.ask('PUT /errand/directories/laptop', listing);
    expect((await asked).body).toEqual(listing);
    expect((await me.ask(`GET /errand/directories/laptop${query}`)).body).toEqual(listing);
  };
  await browse('', '/home/user');
  await browse('?path=', '');
  clock.now += 15_000;
  await browse('', '/home/user');
});

test("a folder's name is checked first, and the computer's first answer is passed on", async () => {
  const { me } = await openWorkspace();
  await beat(me);
  const work = await me.follow('/errand/work/laptop');
  const make = 'POST /errand/directories/laptop';
  for (const name of [' ', '.git', '..', 'x'.repeat(256), ...[...'/\\:*?"<>|\n\0'].map((mark) => `a${mark}b`)]) {
    expect(await me.refusal(make, { parent: '/home/user', name })).toBe('400 invalid');
  }
  expect(work.events).toEqual([]);
  const answered = async (answer: object): Promise<Answer> => {
    const asked = me.ask(make, { parent: '/home/user', name: ' Notes ' });
    await expect.poll(() => work.events[0]?.data).toMatchObject({ type: 'make', parent: '/home/user', name: 'Notes' });
    const id = work.events.shift()?.data.id;
    for (const each of [answer, { path: '/late' }])
      await me.ask('PUT /errand/directories/laptop', { make: id, ...each });
    return asked;
  };
  expect(await answered({ path: '/home/user/Notes' })).toMatchObject({
    status: 201,
    body: { name: 'Notes', path: '/home/user/Notes' },
  });
  for (const [code, status] of Object.entries({ nameTaken: 409, forbidden: 403, folderMissing: 422, invalid: 400 })) {
    expect(await answered({ code, error: 'Why' })).toMatchObject({ status, body: { code, error: 'Why' } });
  }
});

test('a computer that does not answer in time is unreachable, and the question is dropped', async () => {
  const { me } = await openWorkspace({ limits: { directoryWaitMs: 20 } });
  await beat(me);
  expect(await me.refusal('GET /errand/directories/laptop')).toBe('503 deviceUnreachable');
  expect(await me.refusal('POST /errand/directories/laptop', { parent: '/', name: 'a' })).toBe('503 deviceUnreachable');
  const work = await me.follow('/errand/work/laptop');
  await waitingRun(me);
  await expect.poll(() => work.events.map(({ name }) => name)).toEqual(['run']);
});
