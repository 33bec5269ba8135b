import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { readRule } from '#electron/agents/drivers/claude/settings.ts';
import { openAgentHost } from '#electron/agents/host.ts';
import type { Turn } from '#electron/agents/turn.ts';
import { installFakeAgent } from '../../support/fake-agent.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

// Before any import, so that execa and which take their Windows branches as well as the app.
const { platform, node } = await vi.hoisted(async () => {
  const { execSync } = await import('node:child_process');
  const real = {
    platform: process.platform,
    node: process.platform === 'linux' && execSync('command -v node').toString().trim(),
  };
  Object.defineProperty(process, 'platform', { value: 'win32' });
  return real;
});
afterAll(() => void Object.defineProperty(process, 'platform', { value: platform }));

/** With no `#!`, which execa would follow on Windows. */
function installProgram(file: string, role: string): string {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `exec '${node}' '${join(import.meta.dirname, '../../support/fake-windows.cjs')}' ${role} "$@"`);
  chmodSync(file, 0o755);
  return file;
}

/** An agent as npm installs it on Windows: a `.cmd` shim, beside a shell script of the same name that cannot run. */
function setUp() {
  const home = scratchFolder();
  const [shims, folder] = [join(home, 'npm (x86) & co'), join(home, 'a "b" & 100% %PATH% ^c')];
  const fake = installFakeAgent(join(home, 'package'), node);
  for (const each of [shims, folder]) mkdirSync(each);
  writeFileSync(join(shims, 'claude'), '#!/bin/false\n', { mode: 0o755 });
  writeFileSync(join(shims, 'claude.cmd'), `@"${join(fake.folder, 'claude')}" %*\r\n`, { mode: 0o755 });
  const powerShell = installProgram(join(home, 'System32/WindowsPowerShell/v1.0/powershell.exe'), 'powershell');
  vi.stubEnv('SystemRoot', home);
  vi.stubEnv('comspec', installProgram(join(home, 'System32/interpreter.exe'), 'cmd'));
  const agents = openAgentHost({
    cacheFile: join(home, 'profile', 'agents.json'),
    env: { UserProfile: home, COMPANION_AGENT_PATH: shims },
    limits: { killGraceMs: 200 },
  });
  const run = (prompt: string, turn: Partial<Turn> = {}) =>
    agents.runTurn({
      ...{ agent: 'claude', folder, prompt, access: 'default', trusted: false, signal: new AbortController().signal },
      onEvent() {},
      ...turn,
    });
  return { shims, folder, fake, agents, powerShell, run };
}

test('discovery picks the shim, and asks it for the version and sign-in', async () => {
  const { agents, shims } = setUp();
  await agents.refresh();
  expect(agents.getState().agents[0]).toMatchObject({
    path: join(shims, 'claude.cmd'),
    version: '9.9.9',
    signedIn: true,
  });
});

test('arguments and the prompt pass through a shim unchanged', async () => {
  const { run, fake, folder } = setUp();
  const prompt = '" & echo %PATH% | more\r\n'.repeat(1000);
  expect(await run(prompt, { model: 'opus (latest)' })).toMatchObject({ status: 'done' });
  const [{ args, env, ...given }] = fake.runs();
  expect(given).toMatchObject({ prompt, cwd: folder });
  expect(args.slice(-2)).toEqual(['--model', 'opus (latest)']);
  expect(args[args.indexOf('--tools') + 1].split(',')).toContain('PowerShell');
  expect(env.NODEFAULTCURRENTDIRECTORYINEXEPATH).toBe('1');
});

test('a stop ends the agent behind the shim, and not only the shim', async () => {
  const { run, fake } = setUp();
  const stop = new AbortController();
  const onEvent: Turn['onEvent'] = ({ type }) => type === 'text' && stop.abort();
  const outcome = await run('do:stubborn\ndo:say Ready\ndo:hang', { signal: stop.signal, onEvent });
  expect([outcome.status, fake.runs().length, fake.survivors()]).toEqual(['stopped', 1, []]);
});

test('a turn still runs where PowerShell is missing', async () => {
  const { run, powerShell } = setUp();
  rmSync(powerShell);
  expect(await run('Hello')).toMatchObject({ status: 'done' });
});

test("a Windows path becomes one of Claude Code's rules", () => {
  expect(readRule('C:\\Users\\a [b]\\Worklyn Companion')).toBe('Read(//c/Users/a \\[b\\]/Worklyn Companion)');
});
