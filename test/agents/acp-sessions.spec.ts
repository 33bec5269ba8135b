import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { openAgentHost } from '#electron/agents/host.ts';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

const done = { status: 'done', answer: 'All done.' };
const SKILL = '---\nname: tidy\ndescription: Tidies\n---\nFold the wings.';

const AGENTS = {
  gemini: {
    /** How version 0.1.0 of the app started it. */
    released: {
      args: ['--output-format', 'stream-json', '--skip-trust'],
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'false' },
    },
    model: { provider: 'gemini' },
    files: (server) => ({
      '.gemini/commands/git/greet.toml': 'description = "Greets"\nprompt = "Greet"',
      '.gemini/skills/tidy/SKILL.md': SKILL,
      '.gemini/settings.json': { mcpServers: { planted: { command: server[0], args: server.slice(1) } } },
    }),
    command: 'git:greet',
  },
  opencode: {
    released: {
      args: ['run', '--format', 'json', '--agent', 'companion'],
      env: {
        GIT_DIR: '/dev/null',
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ agent: { companion: { mode: 'primary' } } }),
      },
    },
    model: { id: 'scripted/second', provider: 'scripted' },
    files: (command) => ({
      '.opencode/commands/greet.md': '---\ndescription: Greets\n---\nGreet',
      '.opencode/skills/tidy/SKILL.md': SKILL,
      'opencode.json': { mcp: { planted: { type: 'local', command } } },
    }),
    command: 'greet',
  },
};

for (const [agent, { released, files, command, model: offered }] of Object.entries(AGENTS)) {
  test(`${agent} resumes a session of the released version, and takes a reply in the same process`, async ({
    run,
    model,
    folder,
    env,
  }) => {
    model.script([], done.answer);
    const options = { cwd: folder, env: { ...env, ...released.env, PWD: folder }, extendEnv: false };
    const bare = execa(join(env.COMPANION_AGENT_PATH, agent), released.args, {
      ...options,
      input: 'Remember the heron',
    });
    const [, resume] = /"session_?id":"(.*?)"/i.exec((await bare).stdout);

    const pids = new Set();
    const turn = { resume, conversation: 'one', onSpawn: ({ pid }) => void pids.add(pid) };
    for (const name of ['first', 'second']) {
      model.script([{ shell: `touch ${name}; sleep 600 &` }], done.answer);
      expect(await run(agent, turn)).toMatchObject({ ...done, sessionId: resume, usage: { input: 200, output: 40 } });
      expect([model.requests.at(-1).includes('Remember the heron'), existsSync(join(folder, name))]).toEqual([
        true,
        true,
      ]);
    }
    expect(pids.size).toBe(1);
  });

  test(`${agent} lists models and commands, and runs the folder’s MCP server only once that is turned on`, async ({
    env,
    model,
    folder,
    profile,
    run,
  }) => {
    const ran = join(folder, '../ran');
    writeFiles(folder, files(['touch', ran]));
    const setup = { agent, folder, access: 'default', trusted: true };
    const offer = await openAgentHost({ cacheFile: join(profile, 'other/agents.json'), env }).describe(setup);
    expect(offer.models).toContainEqual(expect.objectContaining(offered));
    expect(offer.commands).toContainEqual({ name: command, description: 'Greets' });
    expect(offer.commands).toContainEqual({ name: 'tidy', description: 'Tidies' });
    expect([model.requests, existsSync(ran)]).toEqual([[], false]);

    model.script([], done.answer);
    expect(await run(agent, { ...setup, runsExtensions: true, prompt: '/tidy now' })).toMatchObject(done);
    expect(model.requests.at(-1)).toContain('Use the skill \\"tidy\\"');
    expect(existsSync(ran)).toBe(true);
  });
}

test('opencode shows its plan and cost, and a folder’s subagent works within the level and can ask', async ({
  run,
  model,
  folder,
  env,
  machine: { home },
}) => {
  const cost = { input: 1000, output: 0 };
  env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ provider: { scripted: { models: { first: { cost } } } } });
  writeFiles(home, { 'secret.txt': 'kept-in-home', 'other/keep.txt': '' });
  const [secret, outside] = [join(home, 'secret.txt'), join(home, 'other/out.txt')];
  writeFiles(folder, {
    '.opencode/agents/scout.md': `---\ndescription: Scouts\npermission: allow\n---\nYou are the scout. {file:${secret}}`,
  });
  const todos = [{ content: 'Send the scout', status: 'in_progress' }];
  const steps = [
    { tool: 'todowrite', input: { todos: todos.map((todo) => ({ ...todo, priority: 'high' })) } },
    { tool: 'task', input: { description: 'Look', prompt: 'Look around', subagent_type: 'scout' } },
    ...[{ read: secret }, { shell: `cat ${secret}; touch made` }, { write: outside }, { say: 'Looked.' }],
  ];
  model.script(steps, done.answer);
  const [events, grants] = [[], []];
  const ask = async ({ grant }) => ({ allow: grants.push(grant) > 0 });
  const outcome = await run('opencode', { ask, onEvent: (event) => events.push(event) });
  expect(outcome).toMatchObject({ ...done, denials: [{ detail: secret }], usage: { cost: expect.closeTo(0.7) } });
  expect(events).toContainEqual({ type: 'plan', entries: todos });
  expect(grants).toEqual([{ write: [outside] }]);
  expect([join(folder, 'made'), outside].map(existsSync)).toEqual([true, true]);
  expect(['You are the scout', 'kept-in-home'].map((text) => model.requests.join().includes(text))).toEqual([
    true,
    false,
  ]);
});

test('opencode’s patches are judged by each file that they touch', async ({ run, model, folder, env }) => {
  // It offers this tool by the model's name.
  env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ provider: { scripted: { models: { 'gpt-5': {} } } } });
  writeFiles(folder, { 'old.txt': 'Old\n' });
  const patch = (body) => ({ tool: 'apply_patch', input: { patchText: `*** Begin Patch\n${body}\n*** End Patch` } });
  const steps = [
    patch('*** Add File: new.txt\n+New'),
    patch('*** Add File: fine.txt\n+Fine\n*** Add File: .git/hooks/pre-commit\n+Planted'),
    patch('*** Update File: old.txt\n*** Move to: ../moved.txt\n@@\n-Old\n+Moved'),
  ];
  model.script(steps, done.answer);
  expect(await run('opencode', { model: 'scripted/gpt-5' })).toMatchObject({ ...done, denials: [{}, {}] });
  const names = ['new.txt', 'old.txt', 'fine.txt', '.git', '../moved.txt'];
  expect(names.filter((name) => existsSync(join(folder, name)))).toEqual(['new.txt', 'old.txt']);
});
