import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { AGENT_LIMITS } from '#electron/agents/limits.ts';
import { parseProcessTable } from '#electron/agents/processes/process-table.ts';
import { endProcessTree, identify, membersOf, type ProcessIdentity } from '#electron/agents/processes/process-tree.ts';
import { startWatchdog } from '#electron/agents/watchdog.ts';
import { isAlive, MISSES_DAEMONS } from '../../support/fake-agent.ts';
import { setUp } from './set-up.ts';

describe('nothing is left', () => {
  test.skipIf(MISSES_DAEMONS)(
    'after a stop, with a detached grandchild and an agent that both ignore SIGTERM',
    async () => {
      const { run, fake, stop, hasSaid } = setUp();
      const outcome = run('do:stubborn\ndo:daemon\ndo:say So far\ndo:hang');
      await expect.poll(() => hasSaid('So far')).toBe(true);
      expect(fake.survivors()).toHaveLength(2);
      stop.abort();
      expect(await outcome).toMatchObject({ status: 'stopped', answer: 'So far' });
      expect(fake.survivors()).toEqual([]);
    },
  );

  test.skipIf(MISSES_DAEMONS).each(['do:daemon', 'do:linger'])('after a turn that is done: %s', async (step) => {
    const { run, fake } = setUp({ limits: { resultGraceMs: 300 } });
    expect(await run(`do:say Here\n${step}`)).toMatchObject({ status: 'done', answer: 'Here' });
    expect(fake.survivors()).toEqual([]);
  });

  test.skipIf(MISSES_DAEMONS)('of an orphan whose identity was journalled, while another turn goes on', async () => {
    const { run, fake, hasSaid } = setUp();
    let journalled = '';
    void run('do:daemon\ndo:say first\ndo:hang', { onSpawn: (identity) => (journalled = JSON.stringify(identity)) });
    await expect.poll(() => hasSaid('first')).toBe(true);
    void run('do:say second\ndo:hang');
    await expect.poll(() => hasSaid('second')).toBe(true);
    await endProcessTree(JSON.parse(journalled), 100);
    expect(fake.survivors()).toEqual([fake.runs()[1]?.pid]);
  });

  test('and nothing starts, after a stop that came first', async () => {
    const { run, fake } = setUp();
    expect(await run('Hello', { signal: AbortSignal.abort() })).toMatchObject({ status: 'stopped' });
    expect(fake.runs()).toEqual([]);
  });
});

test('a process that reuses the pid is spared', async () => {
  const bystander = spawn('/bin/sleep', ['60'], { detached: true });
  onTestFinished(() => void bystander.kill());
  const identity = await identify(bystander.pid ?? 0);
  await endProcessTree({ ...identity, started: `${identity.started}0`, mark: 2 ** 40 }, 0);
  expect(isAlive(identity.pid)).toBe(true);
  await endProcessTree(identity);
  expect(isAlive(identity.pid)).toBe(false);
});

describe('limits', () => {
  test.each([
    [{ silenceMs: 300 }, 'do:hang', 'printed nothing for 0.3 seconds'],
    [{ turnMs: 300 }, 'do:flood 100000', 'reached the time limit of 0.3 seconds'],
    [{ lineBytes: 2 ** 20 }, 'do:long 2000000\ndo:hang', 'a line of more than 1 MB'],
  ])('%o ends the agent and says why', async (limits, prompt, reason) => {
    const { run, fake } = setUp({ limits });
    expect(await run(prompt)).toMatchObject({
      status: 'failed',
      code: 'limit',
      error: expect.stringContaining(reason),
    });
    expect(fake.survivors()).toEqual([]);
  });

  test('waiting for a person does not count', async () => {
    const expiry = Promise.withResolvers<string>();
    const watchdog = startWatchdog({ ...AGENT_LIMITS, silenceMs: 5, turnMs: 10 }, expiry.resolve);
    expect(await Promise.race([expiry.promise, watchdog.restDuring(sleep(50, 'answered'))])).toBe('answered');
    expect(await expiry.promise).toContain('printed nothing');
    watchdog.stop();
  });

  test('200 MB of output neither starves timers nor stays in memory', async () => {
    const { run } = setUp();
    const before = process.memoryUsage.rss();
    const seen = { total: 0, sinceTimer: 0, mostBetweenTimers: 0, growth: 0 };
    const timer = setInterval(() => {
      seen.mostBetweenTimers = Math.max(seen.mostBetweenTimers, seen.sinceTimer);
      seen.growth = Math.max(seen.growth, process.memoryUsage.rss() - before);
      seen.sinceTimer = 0;
    }, 1);
    const onEvent = (): void => {
      seen.total++;
      seen.sinceTimer++;
    };
    const outcome = await run('do:flood 200\ndo:say The end', { onEvent });
    clearInterval(timer);
    expect(outcome).toMatchObject({ status: 'done', answer: 'The end' });
    expect(seen.total).toBe(200_001);
    expect(seen.mostBetweenTimers).toBeLessThan(5000);
    expect(seen.growth).toBeLessThan(150 * 2 ** 20);
  });
});

describe('process tables of other systems', () => {
  const pidsOf = (table: string, root: ProcessIdentity, platform: NodeJS.Platform): number[] =>
    membersOf(parseProcessTable(table), [root], platform).map(({ pid }) => pid);

  test('macOS: children, their own groups and the orphans of those, but no zombie', () => {
    const table = `   10     1    10 Ss   Mon Jan  4 09:00:00 2027
   11    10    11 S    Mon Jan  4 09:00:01 2027
   12     1    11 R+   Mon Jan  4 09:00:02 2027
   13    10    10 Z    Mon Jan  4 09:00:02 2027
   14     1    14 S    Mon Jan  4 09:00:03 2027`;
    expect(pidsOf(table, { pid: 10, started: 'Mon Jan  4 09:00:00 2027' }, 'darwin')).toEqual([10, 11, 12]);
    expect(pidsOf(table, { pid: 10, started: 'Sun Jan  3 09:00:00 2027' }, 'darwin')).toEqual([]);
  });

  test("Windows: a shim's descendants, but not the child of an earlier owner of its pid", () => {
    const table = '40 4 - R 1340500\r\n44 40 - R 1340510\r\n48 44 - R 1340520\r\n52 40 - R 1340100\r\n';
    expect(pidsOf(table, { pid: 40, started: '1340500' }, 'win32')).toEqual([40, 44, 48]);
  });
});

test.skipIf(process.platform === 'win32')(
  'an agent that is being asked for its models is gone after a quit',
  async () => {
    const { agents, fake, folder, home } = setUp();
    const pidFile = join(home, 'pid');
    writeFileSync(join(fake.folder, 'claude'), `#!/bin/sh\necho $$ > ${pidFile}\nexec /bin/sleep 600\n`);
    const described = agents.describe({ agent: 'claude', folder, access: 'readOnly', trusted: false });
    const pid = () => (existsSync(pidFile) ? Number(readFileSync(pidFile, 'utf8')) : 0);
    await expect.poll(pid).toBeGreaterThan(0);
    await agents.close();
    expect([isAlive(pid()), await described]).toEqual([false, undefined]);
  },
);
