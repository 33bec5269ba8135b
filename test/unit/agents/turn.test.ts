import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { setUp } from './set-up.ts';

describe('a turn', () => {
  test('gives live events, and an answer apart from its denials', async () => {
    const { run, events, folder, fake } = setUp();
    const outcome = await run(
      'do:say Looking.\ndo:write out.txt\ndo:deny curl example.test\ndo:print not json\ndo:say Done it.',
    );
    expect(outcome).toEqual({
      status: 'done',
      answer: 'Done it.',
      denials: [{ tool: 'Bash', detail: 'curl example.test' }],
      sessionId: fake.runs()[0]?.sessionId,
      usage: { input: 10, output: 5 },
    });
    expect(events.map(({ type }) => type).join(' ')).toBe('text toolCall toolResult toolCall toolResult text denial');
    expect(existsSync(join(folder, 'out.txt'))).toBe(true);
  });

  test('passes on the model and the session to resume', async () => {
    const { run, fake } = setUp();
    expect(await run('Go on', { model: ' opus[1m] ', resume: 'earlier' })).toMatchObject({ sessionId: 'earlier' });
    expect(fake.runs()[0]?.args.slice(-4)).toEqual(['--model', 'opus[1m]', '--resume', 'earlier']);
  });

  test('relays an allow and a deny', async () => {
    const { run, folder } = setUp();
    const outcome = await run('do:write yes.txt\ndo:write no.txt', {
      asksBeforeChanges: true,
      ask: async ({ call: { input } }) =>
        `${input.file_path}`.endsWith('yes.txt') ? { allow: true } : { allow: false, reason: 'No' },
    });
    expect(outcome).toMatchObject({ status: 'done', denials: [{ tool: 'Write', detail: join(folder, 'no.txt') }] });
    expect(['yes.txt', 'no.txt'].map((name) => existsSync(join(folder, name)))).toEqual([true, false]);
  });
});

describe('what the agent is given', () => {
  test.each(['-', '--help ', ''])(
    '20,000 awkward characters that begin with "%s" arrive intact on stdin',
    async (start) => {
      const { run, fake } = setUp();
      const prompt = start.padEnd(20_000, `"it's" 100% & $(more) \`é会\` a@b.example\r\n`);
      await run(prompt);
      expect(fake.runs()[0]?.prompt).toBe(prompt);
      expect(fake.runs()[0]?.args.join()).not.toContain('100%');
    },
  );

  test('a leading slash is not the first thing that it reads', async () => {
    const { run, fake } = setUp();
    await run('/usage');
    expect(fake.runs()[0]?.prompt).toBe('Request:\n/usage');
  });

  test('mentions of outside paths are escaped, and no other', async () => {
    const { run, fake } = setUp();
    await run('@/etc/a @~/b\n@../c @"/d e" @scope/package');
    expect(fake.runs()[0]?.prompt).toBe('\\@/etc/a \\@~/b\n\\@../c \\@"/d e" @scope/package');
  });

  test.each(['--dangerously-skip-permissions', ' -m', 'a\nb'])('the model %j is refused', async (model) => {
    const { run, fake } = setUp();
    expect(await run('Hello', { model })).toMatchObject({ status: 'failed', code: 'invalid' });
    expect(fake.runs()).toEqual([]);
  });

  test("its environment holds the user's variables and none of ours", async () => {
    const ours = { WORKLYN_TOKEN: 'a', IRENE_KEY: 'b', ELECTRON_RUN_AS_NODE: '1', npm_config_prefix: '/c' };
    const { run, fake, folder } = setUp({
      env: { ...ours, ANTHROPIC_API_KEY: 'theirs', PWD: '/', PATH: '.::/nowhere' },
    });
    await run('Hello');
    const env = fake.runs()[0]?.env ?? {};
    expect(env).toMatchObject({ ANTHROPIC_API_KEY: 'theirs', PWD: folder, PATH: `${fake.folder}:/nowhere` });
    expect(Object.keys(env).filter((name) => name in ours)).toEqual([]);
  });

  test('it gets no prompt when its identity cannot be journalled', async () => {
    const { run, fake } = setUp();
    const onSpawn = (): void => {
      throw new Error('The disk is full.');
    };
    expect(await run('Hello', { onSpawn })).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('The disk is full.'),
    });
    expect(fake.runs()).toEqual([]);
  });
});

describe('a failure names its cause', () => {
  test.each([
    ['do:error Overloaded', 'agent', 'Claude Code failed: Overloaded'],
    ['do:crash Out of memory', 'agent', 'Out of memory'],
    ['do:crash No conversation found with session ID: x', 'noSession', 'no longer has the session'],
    ['do:write a.txt\ndo:crash MCP error: Session not found', 'agent', 'MCP error'],
  ])('%s', async (prompt, code, cause) => {
    expect(await setUp().run(prompt)).toMatchObject({ status: 'failed', code, error: expect.stringContaining(cause) });
  });

  test('signed out, with the command that mends it', async () => {
    const { run, fake, agents } = setUp();
    fake.setSignedIn(false);
    expect(await run('Hello')).toMatchObject({
      code: 'signedOut',
      error: expect.stringContaining('`claude auth login`'),
    });
    await expect.poll(() => agents.getState().agents[0]?.signedIn).toBe(false);
  });

  test('an agent that is not installed, or is no longer', async () => {
    const { run, fake } = setUp();
    expect(await run('Hello', { agent: 'codex' })).toMatchObject({
      code: 'missing',
      error: expect.stringContaining('npm install'),
    });
    rmSync(join(fake.folder, 'claude'));
    expect(await run('Hello')).toMatchObject({ code: 'missing' });
  });

  test.each(['codex', 'opencode'])('%s is given no prompt while it is signed out', async (agent) => {
    const { run, fake, home } = setUp();
    writeFileSync(join(fake.folder, agent), '#!/bin/sh\necho "$1" >> "$HOME/calls"\nexit 1\n', { mode: 0o755 });
    expect(await run('Hello', { agent })).toMatchObject({ code: 'signedOut' });
    expect(readFileSync(join(home, 'calls'), 'utf8')).toMatch(/^(login|models)\n$/);
  });
});

test.each([
  ['gemini', '%2e%2e', 'work in another folder'],
  ['opencode', 'a%20b', 'work in another folder'],
  ['gemini', 'a "b"', 'refuses every file'],
  ['gemini', 'and so on...', 'refuses every file'],
])('%s is not started in a folder named %s, even a trusted one', async (agent, name, cause) => {
  const { run, fake, folder, home } = setUp();
  mkdirSync(join(folder, name));
  writeFileSync(join(fake.folder, agent), '#!/bin/sh\necho a/model\n[ "$1" = models ] || : > "$HOME/started"\n', {
    mode: 0o755,
  });
  expect(await run('Hello', { agent, folder: join(folder, name), trusted: true })).toMatchObject({
    code: 'invalid',
    error: expect.stringContaining(cause),
  });
  expect(existsSync(join(home, 'started'))).toBe(false);
});
