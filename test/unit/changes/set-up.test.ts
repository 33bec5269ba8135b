import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { commandShortcoming } from '#electron/agents/drivers/acp/shell.ts';
import { openAgentHost } from '#electron/agents/host.ts';
import { createRig, failedBecause, unwrap } from '../../support/errand-rig.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { ENV, repositoryWith, write } from './folders.ts';

const confined = test.skipIf((await commandShortcoming({ env: ENV } as any)).includes('unconfined'));

async function withSetUp(setUpCommand, start = (rig) => rig.start()) {
  const rig = await createRig();
  const path = repositoryWith(rig.folder('work'), { 'a.txt': 'one\n' });
  const host = await start(rig);
  unwrap(await host.call('worktrees.changeOptions', { path, isDefault: true, setUpCommand: setUpCommand(rig) }));
  const root = join(rig.home, '.worklyn-worktrees');
  return { rig, host, inWorktree: (name) => join(root, (existsSync(root) && readdirSync(root)[0]) || 'none', name) };
}

const sleepersOf = (rig) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith(`${rig.root}-sleeper`);
    } catch {
      return false;
    }
  });
const sleeper = (rig) => `(exec -a ${rig.root}-sleeper sleep 600) & wait`;

confined('the set-up command runs once, before the agent, and reaches only the worktree', async () => {
  const { rig, host, inWorktree } = await withSetUp(
    ({ home }) => `echo ran >> log; cat ${home}/secret >> log; echo x > ${home}/work/escaped; echo Ready`,
  );
  write(rig.home, { secret: 'secret\n' });
  const id = await rig.ask('Go');
  await rig.ended(id);
  await rig.ended(unwrap(await rig.startHere(host, 'Again', { replyTo: id })).id);
  expect(readFileSync(inWorktree('log'), 'utf8')).toBe('ran\n');
  expect(existsSync(join(rig.home, 'work/escaped'))).toBe(false);
  const [call, result] = (await host.call('errands.events', { id })).events;
  expect(call).toMatchObject({ type: 'toolCall', title: 'Set up the worktree' });
  expect(result).toMatchObject({ failed: false, output: expect.stringContaining('Ready') });
});

confined('a set-up that fails says why and starts no agent, and a reply tries it again', async () => {
  const { rig, host } = await withSetUp(() => 'test -e tried || { touch tried; echo No such package >&2; exit 3; }');
  const id = await rig.ask('Go');
  expect(await rig.ended(id)).toMatchObject(failedBecause('It ended with 3.\nNo such package'));
  expect(rig.agent.runs()).toEqual([]);
  expect((await rig.ended(unwrap(await rig.startHere(host, 'Again', { replyTo: id })).id)).status).toBe('done');
});

confined('a stop ends the set-up and all that it started', async () => {
  const { rig, host } = await withSetUp(sleeper);
  const id = await rig.ask('Go');
  await expect.poll(() => sleepersOf(rig)).toHaveLength(1);
  await host.call('errands.stop', { id });
  expect((await rig.ended(id)).status).toBe('stopped');
  expect([sleepersOf(rig), rig.agent.runs()]).toEqual([[], []]);
});

confined('after a kill during the set-up, nothing of it is left and the errand is not run', async () => {
  const { rig, host: kill } = await withSetUp(sleeper, async (rig) => {
    const host = rig.spawnHost();
    await rig.ready();
    return host;
  });
  const id = await rig.ask('Go');
  await expect.poll(() => sleepersOf(rig)).toHaveLength(1);
  await kill('SIGKILL');
  await rig.start();
  expect(await rig.ended(id)).toMatchObject(failedBecause('closed unexpectedly'));
  expect([sleepersOf(rig), rig.agent.runs()]).toEqual([[], []]);
});

test('where nothing can confine it, the command runs only if the user allows it, and without their secrets', async () => {
  const [home, profile, folder] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const env = { HOME: home, PATH: home, COMPANION_AGENT_PATH: home, NPM_TOKEN: 'secret' };
  const agents = openAgentHost({ cacheFile: join(profile, 'agents.json'), env });
  const { signal } = new AbortController();
  const turn = { agent: '', folder, access: 'default', trusted: false, signal, title: '', onEvent() {} } as const;
  const run = (ask) => agents.runCommand({ ...turn, command: 'echo "ran$NPM_TOKEN" > log', ask });

  expect(await run(undefined)).toMatchObject({ code: 'denied' });
  expect(await run(async () => ({ allow: false, reason: 'No' }))).toMatchObject({ code: 'denied' });
  expect(readdirSync(folder)).toEqual([]);
  const allow = vi.fn(async (_request) => ({ allow: true }));
  unwrap(await run(allow));
  expect(allow.mock.calls[0][0]).toMatchObject({ grant: { unconfined: true } });
  expect(readFileSync(join(folder, 'log'), 'utf8')).toBe('ran\n');
});
