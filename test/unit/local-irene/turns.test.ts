import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { RunTurn } from '#electron/agents/turn.ts';
import { setUp as setUpAgents } from '../agents/set-up.ts';
import { follow, setUp, unwrap } from './set-up.ts';

test('with no agent signed in, the built-in one answers and asks before it writes', async () => {
  const { send, client, folder, records, fake } = await setUp();
  fake.setSignedIn(false);
  expect(await unwrap(client.tools())).toContainEqual(expect.objectContaining({ name: 'write_file', gated: true }));
  const turn = send('Write note.txt: Hello');
  const pause = await turn.next('paused');
  expect(pause).toMatchObject({ name: 'write_file', args: { path: 'note.txt', content: 'Hello\n' } });
  expect(readdirSync(folder)).toEqual([]);
  await unwrap(client.resume({ ...pause, decision: 'allow' }));
  expect(await turn.ended()).toBe('session tool_call_started paused resumed tool_call_completed content done');
  expect(readFileSync(join(folder, 'note.txt'), 'utf8')).toBe('Hello\n');
  expect((await records()).map(({ role }) => role).join(' ')).toBe('user tool pause resume tool_result assistant done');
});

test("a later turn resumes the agent's session in the same folder, and another session has its own", async () => {
  const { send, client, fake, folder } = await setUp();
  await send('First line\nsecond').ended();
  await send('Again').ended();
  await follow(client, { message: 'Elsewhere' }).ended();
  const [first, second, other] = fake.runs();
  expect(second).toMatchObject({ cwd: folder, sessionId: first?.sessionId });
  expect([other?.cwd, other?.sessionId].filter((fact) => fact === folder || fact === first?.sessionId)).toEqual([]);
  expect((await unwrap(client.sessions())).map(({ name }) => name)).toEqual(['Elsewhere', 'First line']);
});

test('a turn outlives its stream, and attaching replays only the pause that waits', async () => {
  const { send, client, id, records } = await setUp();
  const first = send('do:say Before\ndo:write a.txt\ndo:say After');
  const pause = await first.next('paused');
  first.drop();
  expect((await unwrap(client.transcript(id))).pause_state).toEqual(pause);
  expect(await client.run({ message: 'Another', session_id: id })).toMatchObject({ status: 409 });
  const second = follow(client, id);
  await unwrap(client.resume({ ...(await second.next('paused')), decision: 'allow' }));
  expect(await second.ended()).toBe('session paused resumed tool_call_completed content done');
  expect((await records()).at(-1)).toMatchObject({ termination_reason: 'completed', usage: { input: 10, output: 5 } });
  expect(await client.resume({ ...pause, decision: 'allow' })).toMatchObject({ status: 409 });
  const late = follow(client, id);
  expect([await late.ended(), late.all('done')]).toEqual(['done', [{ reattach: 'no_active_run' }]]);
});

test('text is in the transcript as one record while it streams', async () => {
  const { send, records } = await setUp();
  const turn = send('do:say One\ndo:sleep 300\ndo:say Two\ndo:hang');
  await turn.next('content', 1);
  expect((await records()).slice(1)).toMatchObject([{ role: 'assistant', text: 'One\n\nTwo' }]);
});

test('stop ends the tree, keeps what was said, and is idempotent', async () => {
  const { send, client, id, fake, records } = await setUp();
  const turn = send('do:say So far\ndo:write a.txt');
  await turn.next('paused');
  expect([await unwrap(client.stop(id)), await unwrap(client.stop(id))]).toEqual([
    { stopped: true },
    { stopped: false },
  ]);
  expect(await turn.ended()).toMatch(/paused cancelled$/);
  expect(await records()).toMatchObject([{}, { text: 'So far' }, {}, {}, { role: 'cancelled' }]);
  expect(fake.survivors()).toEqual([]);
});

describe('decisions', () => {
  test.each([
    [{ decision: 'deny', reason: 'Not there' }, 'Not there'],
    [{ decision: 'answer', payload: { answer: 'Use b.txt' } }, 'Use b.txt'],
  ])('%o runs nothing and tells the agent why', async (decision, reason) => {
    const { send, client, folder } = await setUp();
    const turn = send('do:write a.txt');
    await unwrap(client.resume({ ...(await turn.next('paused')), ...decision }));
    expect((await turn.next('tool_call_completed')).result).toEqual({
      ok: false,
      error: expect.stringContaining(reason),
    });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('a question is asked even under approve_all, and its answer reaches the agent', async () => {
    const { send, client } = await setUp();
    const turn = send('do:question Which colour?', { approve_all: true });
    const pause = await turn.next('paused');
    expect(pause.question).toBe('Which colour?');
    await unwrap(client.resume({ ...pause, decision: 'answer', payload: { answer: 'Green' } }));
    expect((await turn.next('tool_call_completed')).result).toBe('{"Which colour?":"Green"}');
  });

  test.each([
    ['allow', 1, 1],
    ['allow_for_session', 0, 1],
    ['allow_everywhere', 0, 0],
  ])('after %s, the tool waits %i times here and %i elsewhere', async (decision, here, elsewhere) => {
    const { send, client, id, transport } = await setUp();
    const turn = send('do:write a.txt');
    await unwrap(client.resume({ ...(await turn.next('paused')), decision }));
    await turn.ended();
    const waits = async (session_id?: string) =>
      (await unwrap(client.run({ message: 'do:write b.txt', session_id }))).awaiting_approval.length;
    expect([await waits(id), await waits()]).toEqual([here, elsewhere]);
    const revoke = async (tool: string) => (await transport(`/allowances?tool=${tool}`, { method: 'DELETE' })).status;
    expect([await revoke('Bash'), await waits(id)]).toEqual([404, here]);
    expect(await revoke('write')).toBe(here ? 404 : 200);
    expect([await waits(id), await waits()]).toEqual([1, 1]);
  });

  test.each(['../beside.txt', 'door/beside.txt', 'dangling.txt'])(
    'a tool that was allowed ahead of time does not reach %s',
    async (path) => {
      const { client, id, folder } = await setUp();
      await unwrap(client.run({ message: 'do:write a.txt', session_id: id, approve_all: true }));
      symlinkSync('..', join(folder, 'door'));
      symlinkSync('../beside.txt', join(folder, 'dangling.txt'));
      const { denied } = await unwrap(client.run({ message: `do:write ${path}`, session_id: id, approve_all: true }));
      expect(denied).toMatchObject([{ tool_name: 'Write' }]);
      expect(['a.txt', '../beside.txt'].map((name) => existsSync(join(folder, name)))).toEqual([true, false]);
    },
  );

  test('/run parks what it may not do, and approve_tools covers one turn and the named tools', async () => {
    const { client, id, folder } = await setUp();
    const run = (rest: object) =>
      unwrap(client.run({ message: 'do:write a.txt\ndo:deny rm', session_id: id, ...rest }));
    expect(await run({ approve_tools: ['Bash'] })).toMatchObject({
      answer: 'Done.',
      awaiting_approval: [{ tool_name: 'Write' }],
      denied: [{ tool_name: 'Bash', detail: 'rm' }],
    });
    expect(existsSync(join(folder, 'a.txt'))).toBe(false);
    expect(await unwrap(client.approvals())).toMatchObject([{ tool_name: 'Write', session_id: id }]);
    await run({ approve_tools: ['Write'] });
    expect(existsSync(join(folder, 'a.txt'))).toBe(true);
    await run({});
    expect((await unwrap(client.approvals('all'))).map(({ status }) => status)).toEqual(['allowed', 'pending']);
  });
});

describe('a nudge', () => {
  test('reaches Claude Code with the next approval, like a note', async () => {
    const { send, client, id, fake } = await setUp();
    const turn = send('do:write a.txt');
    const pause = await turn.next('paused');
    await unwrap(client.nudge(id, 'Be brief'));
    await unwrap(client.resume({ ...pause, decision: 'allow', note: 'Only this one' }));
    await turn.ended();
    expect([turn.text(), fake.runs().length]).toEqual(['Be brief\n\nThe user adds:\nOnly this one', 1]);
  });

  test('to an agent that cannot be steered is answered before the turn ends, and refused after', async () => {
    const { agents } = setUpAgents();
    const runTurn: RunTurn = (turn) => agents.runTurn({ ...turn, onSteerable: undefined });
    const { send, client, id, folder, records } = await setUp({ runTurn });
    const turn = send('do:say One\ndo:wait go');
    await turn.next('content');
    await unwrap(client.nudge(id, 'do:say Two'));
    writeFileSync(join(folder, 'go'), '');
    await turn.ended();
    expect(turn.all('done')).toMatchObject([{ usage: { input: 20, output: 10 } }]);
    expect((await records()).map(({ text }) => text?.trim())).toEqual([
      'do:say One\ndo:wait go',
      'One',
      'do:say Two',
      'Two',
      undefined,
    ]);
    expect(await client.nudge(id, 'Late')).toMatchObject({ status: 409 });
  });
});

test.each([
  ['do:error Overloaded', 'Overloaded'],
  ['do:flood 40', 'ended after 16 MB'],
])('%s ends in an error that says why', async (message, cause) => {
  const { send, fake } = await setUp();
  const turn = send(message);
  expect(await turn.ended()).toMatch(/error done$/);
  expect(turn.all('error')[0].message).toContain(cause);
  expect(fake.survivors()).toEqual([]);
});

test('a session that the agent has forgotten starts afresh, and says so', async () => {
  const runTurn: RunTurn = async ({ resume, onSession }) => {
    if (resume) return { status: 'failed', code: 'noSession', error: 'Gone', answer: '', denials: [] };
    onSession?.('one');
    return { status: 'done', answer: '', denials: [] };
  };
  const { send } = await setUp({ runTurn });
  await send('First').ended();
  expect(await send('Second').ended()).toBe('session partial_error done');
});

test("compacting swaps the agent's memory for its summary, and keeps the transcript", async () => {
  const { send, client, id, fake, records } = await setUp();
  await send('do:long 4000').ended();
  const [before, transcript] = [await unwrap(client.context(id)), await records()];
  await unwrap(client.compact(id));
  expect([before.used, (await unwrap(client.context(id))).used]).toEqual([expect.closeTo(1030, -2), 2]);
  expect(await records()).toEqual(transcript);
  await send('Go on').ended();
  expect(fake.runs()[2]?.prompt).toMatch(/summary.*\nDone\.\n.*Go on$/s);
  expect(fake.runs()[2]?.args).not.toContain('--resume');
});

test("compacting keeps the agent's memory when it gives no summary", async () => {
  const resumed: unknown[] = [];
  const runTurn: RunTurn = async ({ resume, onSession }) => {
    resumed.push(resume);
    onSession?.('one');
    return { status: 'done', answer: '', denials: [] };
  };
  const { send, client, id } = await setUp({ runTurn });
  await send('First').ended();
  expect(await client.compact(id)).toMatchObject({ ok: false, error: expect.stringContaining('no summary') });
  await send('Second').ended();
  expect(resumed).toEqual([undefined, 'one', 'one']);
});
