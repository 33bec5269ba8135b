import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { inheritable, splitPath, withFolderOnPath } from '#electron/agents/environment.ts';
import { type Agents, openAgentHost } from '#electron/agents/host.ts';
import { installFakeAgent } from '../../support/fake-agent.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { setUp } from './set-up.ts';

/** As if started from a launcher, by a user whose shell runs `startUp`. No folder of this machine is on the PATH. */
function launch(home: string, startUp: string, options: { env?: object; loginShellMs?: number } = {}): Agents {
  const shell = join(home, 'shell');
  writeFileSync(shell, `#!/bin/sh\n${startUp}\nexec /bin/sh -c "$4"\n`, { mode: 0o755 });
  return openAgentHost({
    cacheFile: join(home, 'agents.json'),
    env: { HOME: home, SHELL: shell, PATH: join(home, 'bare'), ...options.env },
    limits: { loginShellMs: options.loginShellMs ?? 60_000 },
  });
}

const installedIn = (agents: Agents): string[] => agents.getState().agents.flatMap(({ path }) => path ?? []);

const sayHello = (agents: Agents, folder: string, signal = new AbortController().signal) =>
  agents.runTurn({ agent: 'claude', folder, prompt: 'Hello', access: 'default', trusted: false, signal, onEvent() {} });

test('a noisy login shell gives the PATH and the keys, and the agent gives its version and sign-in', async () => {
  const home = scratchFolder();
  const fake = installFakeAgent(join(home, 'tools'));
  const agents = launch(home, `echo "PATH=/wrong"; export PATH="$HOME/tools" THEIR_KEY='a=b\nc' WORKLYN_TOKEN=ours`);
  await agents.refresh();
  expect(agents.getState()).toMatchObject({
    settled: true,
    agents: [
      { id: 'claude', installed: true, path: join(fake.folder, 'claude'), version: '9.9.9', signedIn: true },
      { id: 'codex', installed: false, install: 'npm install -g @openai/codex' },
      { id: 'gemini', installed: false },
      { id: 'opencode', installed: false },
    ],
  });
  await sayHello(agents, home);
  expect(fake.runs()[0]?.env.THEIR_KEY).toBe('a=b\nc');
  expect(fake.runs()[0]?.env).not.toHaveProperty('WORKLYN_TOKEN');
});

test('while a slow shell starts, the last agents are known and turns wait or can be stopped', async () => {
  const home = scratchFolder();
  const fake = installFakeAgent(join(home, 'tools'));
  await launch(home, 'PATH="$HOME/tools"').refresh();

  const agents = launch(home, 'until [ -e "$HOME/go" ]; do /bin/sleep 0.05; done; PATH="$HOME/tools"');
  const waiting = sayHello(agents, home);
  expect(await sayHello(agents, home, AbortSignal.timeout(50))).toMatchObject({ status: 'stopped' });
  expect(agents.getState().settled).toBe(false);
  expect(installedIn(agents)).toEqual([join(fake.folder, 'claude')]);
  writeFileSync(join(home, 'go'), '');
  expect(await waiting).toMatchObject({ status: 'done' });
  expect(agents.getState().settled).toBe(true);
});

test.each([
  ['never answers', { loginShellMs: 200 }],
  ['does not exist', { env: { SHELL: '/no/such/shell' } }],
])("an agent and its node are found in a version manager's folder when the shell %s", async (_, options) => {
  const home = scratchFolder();
  installFakeAgent(join(home, '.nvm/versions/node/v9.0.0/bin'));
  const { folder } = installFakeAgent(join(home, '.nvm/versions/node/v22.1.0/bin'), '/usr/bin/env node');
  symlinkSync(which.sync('node'), join(folder, 'node'));
  const agents = launch(home, '/bin/sleep 60', options);
  expect(await sayHello(agents, home)).toMatchObject({ status: 'done' });
  expect(installedIn(agents)).toEqual([join(folder, 'claude')]);
});

test.each([
  ['', []],
  ['/none: HOME/chosen/ ', ['chosen/claude']],
])('COMPANION_AGENT_PATH=%j replaces discovery', async (list, expected) => {
  const home = scratchFolder();
  for (const folder of ['.local/bin', 'bare', 'chosen']) installFakeAgent(join(home, folder));
  const agents = launch(home, '', { env: { COMPANION_AGENT_PATH: list.replace('HOME', home) } });
  await agents.refresh();
  expect(installedIn(agents)).toEqual(expected.map((path) => join(home, path)));
});

test('a damaged or unwritable cache costs nothing', async () => {
  const home = scratchFolder();
  mkdirSync(join(home, 'agents.json'));
  installFakeAgent(join(home, 'bare'));
  const agents = launch(home, '');
  await agents.refresh();
  expect(installedIn(agents)).toHaveLength(1);
});

describe('on Windows', () => {
  test('names have one case, and the current folder is never searched', () => {
    expect(inheritable({ Path: 'C:\\bin', Worklyn_Token: 'ours' }, 'win32')).toEqual({
      PATH: 'C:\\bin',
      NODEFAULTCURRENTDIRECTORYINEXEPATH: '1',
    });
  });

  test('PATH is split at semicolons, and may hold quotes', () => {
    expect(splitPath('C:\\a;"D:\\Program Files\\b";;.', 'win32')).toEqual(['C:\\a', 'D:\\Program Files\\b']);
    expect(withFolderOnPath({ PATH: 'C:\\a' }, 'C:\\npm', 'win32').PATH).toBe('C:\\npm;C:\\a');
  });
});

test('an agent that is removed while the app runs is no longer chosen', async () => {
  const { agents, fake } = setUp();
  expect(await agents.findUsable()).toBe('claude');
  rmSync(fake.folder, { recursive: true });
  expect(await agents.findUsable('claude')).toBeUndefined();
});
