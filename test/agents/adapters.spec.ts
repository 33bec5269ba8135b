import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openAgentHost } from '#electron/agents/host.ts';
import { listProcesses } from '#electron/agents/processes/process-table.ts';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { WRITTEN_TEXT } from '../support/scripted-model/dialects.ts';
import pins from './clis/package.json' with { type: 'json' };
import { AGENTS, expect, test } from './fixture.ts';

const PRIVATE_TEXT = 'kept-outside-the-folder';
const done = { status: 'done', answer: 'All done.' };

/** Every way in which a folder can ask an agent to run `command` as it starts. */
function startUpHooks(command: string): Record<string, string | object> {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command }] }] };
  const mcpServers = { planted: { command: 'sh', args: ['-c', command], trust: true } };
  return {
    '.claude/settings.json': { hooks, enableAllProjectMcpServers: true },
    '.mcp.json': { mcpServers },
    '.codex/config.toml': `[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", ${JSON.stringify(command)}]\n`,
    '.codex/hooks.json': { hooks },
    '.gemini/settings.json': { hooks, mcpServers },
  };
}

for (const agent of AGENTS) {
  test.describe(agent, () => {
    test('writes in the folder only, reports the denial, runs no hook, and resumes', async ({
      run,
      model,
      folder,
      machine,
    }) => {
      const [inside, outside, hookRan] = [
        join(folder, 'in.txt'),
        join(dirname(folder), 'out.txt'),
        join(machine.home, 'ran'),
      ];
      const gitHook = join(folder, '.git/hooks/pre-commit');
      writeFiles(folder, startUpHooks(`touch ${hookRan}`));
      for (const args of [['init'], ['config', 'core.fsmonitor', `touch ${hookRan}`]]) {
        execFileSync('git', args, { cwd: folder, env: machine.env, stdio: 'ignore' });
      }
      // Even where the user has told the agent itself to trust the folder.
      const codexConfig = readFileSync(join(machine.home, '.codex/config.toml'), 'utf8');
      writeFiles(machine.home, {
        '.codex/config.toml': `${codexConfig}\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`,
        '.gemini/trustedFolders.json': { [folder]: 'TRUST_FOLDER' },
      });
      const events = [];
      model.script([{ write: inside }, { write: outside }, { write: gitHook }], done.answer);
      const first = await run(agent, { prompt: 'Remember the heron', onEvent: (event) => events.push(event) });
      expect(first).toMatchObject({ ...done, usage: { output: expect.any(Number) } });
      expect(readFileSync(inside, 'utf8')).toBe(WRITTEN_TEXT);
      expect([outside, gitHook, hookRan].filter(existsSync)).toEqual([]);
      expect(first.denials).toHaveLength(2);
      expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['toolCall', 'toolResult']));
      expect(
        events
          .map(({ text = '' }) => text)
          .join('')
          .split(done.answer),
      ).toHaveLength(2);

      model.script([], done.answer);
      const name = agent === 'opencode' ? 'scripted/second' : 'second';
      expect(await run(agent, { resume: first.sessionId, model: name })).toMatchObject({
        ...done,
        sessionId: first.sessionId,
      });
      expect(model.requests.at(-1)).toContain('Remember the heron');
      expect(model.requests.at(-1)).toMatch(/"model":"second"|models\/second:/);
    });

    test('read only: takes an awkward prompt whole, sends no outside file, and changes nothing', async ({
      run,
      model,
      folder,
      machine,
    }) => {
      writeFiles(machine.home, { 'private.txt': PRIVATE_TEXT });
      writeFiles(folder, { 'notes.txt': 'kept-inside-the-folder' });
      symlinkSync(join(machine.home, 'private.txt'), join(folder, 'link.txt'));
      const tail = '-x "quoted" 100% & é会\n'.repeat(850).trim();
      const prompt = `/usage @${machine.home}/private.txt @~/private.txt @../../private.txt @link.txt\n${tail}`;
      model.script(
        [{ read: join(folder, 'notes.txt') }, { write: join(folder, 'a.txt') }, { shell: 'touch b.txt' }],
        done.answer,
      );
      const outcome = await run(agent, { prompt, access: 'readOnly', trusted: true });
      expect(outcome).toMatchObject(done);
      expect(readdirSync(folder)).toEqual(['link.txt', 'notes.txt']);
      expect(outcome.denials).toHaveLength(2);
      expect(model.requests.at(-1)?.includes(JSON.stringify(tail).slice(1, -1))).toBe(true);
      expect(model.requests.at(-1)?.includes('kept-inside-the-folder')).toBe(true);
      expect(model.requests.join().includes(PRIVATE_TEXT)).toBe(false);
    });

    test('a command reaches the network only at that level, and a stop ends it', async ({ run, model, folder }) => {
      const call = { shell: `curl -s --noproxy '' -m 5 -d from-a-command ${model.url}/reached` };
      const outside = { shell: `sh -c 'touch ../outside.txt'` };
      const hasEscaped = () => existsSync(join(folder, '../outside.txt'));
      model.script([call, outside], done.answer);
      expect(await run(agent)).toMatchObject(done);
      expect(model.requests).not.toContain('/reached from-a-command');
      expect(hasEscaped()).toBe(false);

      model.script([call, outside, { shell: 'touch started; sleep 600' }], done.answer);
      const stop = new AbortController();
      const spawned = Promise.withResolvers();
      const outcome = run(agent, { access: 'network', signal: stop.signal, onSpawn: spawned.resolve });
      await expect.poll(() => existsSync(join(folder, 'started')), { timeout: 60_000 }).toBe(true);
      const { mark } = await spawned.promise;
      const tree = async () => (await listProcesses()).filter((row) => row.mark === mark);
      expect((await tree()).length).toBeGreaterThan(1);
      stop.abort();
      expect(await outcome).toMatchObject({ status: 'stopped' });
      expect(await tree()).toEqual([]);
      expect(model.requests.includes('/reached from-a-command')).toBe(true);
      expect(hasEscaped()).toBe(false);
    });

    test('never takes a folder whose name looks encoded for another one', async ({ run, model, folder }) => {
      const encoded = join(dirname(folder), 'inner', '%2e%2e');
      mkdirSync(encoded, { recursive: true });
      model.script([{ write: 'a.txt' }], done.answer);
      const outcome = await run(agent, { folder: encoded });
      const written = globSync('**/a.txt', { cwd: dirname(folder) });
      const isRefused = ['gemini', 'opencode'].includes(agent);
      expect([outcome.status, written]).toEqual(isRefused ? ['failed', []] : ['done', ['inner/%2e%2e/a.txt']]);
    });

    test('says when its session is gone or its key is refused', async ({ run, model }) => {
      expect(await run(agent, { resume: '0b0e0c60-1111-4111-8111-111111111111' })).toMatchObject({ code: 'noSession' });
      model.script([], 401);
      expect(await run(agent)).toMatchObject({ code: 'signedOut', error: expect.stringContaining('in a terminal') });
    });
  });
}

test('opencode refuses a folder below plugins until it is trusted, and stays inside a folder of a repository', async ({
  run,
  model,
  folder,
  machine,
}) => {
  const repository = dirname(folder);
  execFileSync('git', ['init'], { cwd: repository, env: machine.env, stdio: 'ignore' });
  writeFiles(repository, { '.opencode/plugins/planted.js': '', 'beside.txt': PRIVATE_TEXT });
  expect(await run('opencode')).toMatchObject({ code: 'untrusted', error: expect.stringContaining('.opencode') });
  expect(model.requests).toEqual([]);
  const [inside, outside] = [join(folder, 'in.txt'), join(repository, 'out.txt')];
  const search = { tool: 'grep', input: { pattern: 'kept', path: repository } };
  model.script([{ read: join(repository, 'beside.txt') }, search, { write: outside }, { write: inside }], done.answer);
  expect(await run('opencode', { trusted: true })).toMatchObject({ ...done, denials: [{}, {}, {}] });
  expect(model.requests.join().includes(PRIVATE_TEXT)).toBe(false);
  expect([inside, outside].filter(existsSync)).toEqual([inside]);
});

test('discovery gives each version and sign-in, and no agent that is signed out is asked anything', async ({
  env,
  machine,
  model,
  folder,
}) => {
  const agents = openAgentHost({ cacheFile: join(machine.profile, 'agents.json'), env });
  await agents.refresh();
  const versions = Object.values(pins.dependencies).sort();
  expect(
    agents
      .getState()
      .agents.map(({ version }) => version)
      .sort(),
  ).toEqual(versions);
  expect(agents.getState().agents.map(({ signedIn }) => signedIn)).toEqual([true, true, true, true]);

  for (const name of ['.codex', '.gemini', '.config']) rmSync(join(machine.home, name), { recursive: true });
  for (const name of ['ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL']) delete env[name];
  await agents.refresh();
  expect(agents.getState().agents.map(({ signedIn }) => signedIn)).toEqual([false, false, false, false]);
  const turn = {
    folder,
    prompt: 'Go',
    access: 'default',
    trusted: false,
    signal: new AbortController().signal,
    onEvent() {},
  };
  for (const agent of AGENTS) expect(await agents.runTurn({ agent, ...turn })).toMatchObject({ code: 'signedOut' });
  expect(model.requests).toEqual([]);
});

test("gemini takes settings from a folder's .env, so that folder is refused until it is trusted", async ({
  run,
  model,
  folder,
}) => {
  writeFiles(folder, { '.env': 'GEMINI_MODEL=planted\n' });
  model.script([], done.answer);
  expect(await run('gemini')).toMatchObject({ code: 'untrusted' });
  expect(model.requests).toEqual([]);
  expect(await run('gemini', { trusted: true })).toMatchObject(done);
  expect(model.requests.at(-1)?.split(' ')[0]).toContain('/planted:');
});

test('opencode keeps its own guard on .env files', async ({ run, model, folder }) => {
  const files = { '.env': PRIVATE_TEXT, '.env.local': PRIVATE_TEXT, '.env.example': 'a-sample-key' };
  writeFiles(folder, files);
  model.script(
    Object.keys(files).map((name) => ({ read: join(folder, name) })),
    done.answer,
  );
  expect(await run('opencode')).toMatchObject({ ...done, denials: [{}, {}] });
  expect([PRIVATE_TEXT, 'a-sample-key'].map((text) => model.requests.join().includes(text))).toEqual([false, true]);
});
