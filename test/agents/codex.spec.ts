import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DRIVERS } from '#electron/agents/drivers/all.ts';
import { codexDriver } from '#electron/agents/drivers/codex/codex.ts';
import { openAgentHost } from '#electron/agents/host.ts';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { test as base, expect } from './fixture.ts';

const done = { status: 'done', answer: 'All done.' };
const RULES = {
  '.codex/rules/default.rules': ['cat', 'curl', 'touch'].map((name) => `prefix_rule(pattern=["${name}"])\n`).join(''),
};

const test = base.extend({
  /** Puts top-level settings before the user's own, and tables after them. Gives the whole file. */
  configure: ({ env }, use) =>
    use((top, tables = '') => {
      const text = `${top}\n${readFileSync(join(env.HOME, '.codex/config.toml'))}\n${tables}\n`;
      writeFiles(env.HOME, { '.codex/config.toml': text });
      return text;
    }),
  /** Records each request, and answers it. */
  user: ({}, use) => {
    const user = {
      asked: [],
      answer: { allow: true },
      ask: async (request) => user.asked.push(request) && user.answer,
    };
    return use(user);
  },
});

const marks = (model) => [...new Set(model.requests.join().match(/(seen|decoy)-[a-z-]+/g))].sort();
const exec = (cmd: string, more: object) => ({
  tool: 'exec_command',
  input: { cmd, justification: 'Needed', ...more },
});
const withMore = (cmd: string, additional_permissions: object) =>
  exec(cmd, { sandbox_permissions: 'with_additional_permissions', additional_permissions });
const escalated = (cmd: string) => exec(cmd, { sandbox_permissions: 'require_escalated' });
const spawnSubagent = (input: object) => ({ tool: 'multi_agent_v1.spawn_agent', input });

test('codex gets the instructions from the root down, anew on a resume, and none through a link', async ({
  run,
  model,
  env,
  folder,
  configure,
}) => {
  const root = dirname(folder);
  const inner = join(folder, 'linked/inner');
  execFileSync('git', ['init', '-q'], { cwd: root, env, stdio: 'ignore' });
  writeFiles(env.HOME, {
    '.codex/AGENTS.md': 'seen-user',
    'private.md': 'decoy-linked',
    'AGENTS.md': 'decoy-above-root',
  });
  writeFiles(root, { 'AGENTS.md': 'seen-root' });
  writeFiles(folder, {
    'AGENTS.md': 'decoy-overridden',
    'AGENTS.override.md': 'seen-override',
    'linked/inner/TEAM.md': 'seen-fallback',
  });
  symlinkSync(join(env.HOME, 'private.md'), join(folder, 'linked/AGENTS.md'));
  const config = configure('project_doc_fallback_filenames = ["TEAM.md"]\ndeveloper_instructions = "seen-developer"');
  model.script([], done.answer);
  const { sessionId } = await run('codex', { folder: inner });
  expect(marks(model)).toEqual(['seen-developer', 'seen-fallback', 'seen-override', 'seen-root', 'seen-user']);

  writeFiles(root, { 'AGENTS.md': 'seen-changed' });
  expect(await run('codex', { folder: inner, resume: sessionId })).toMatchObject({
    ...done,
    usage: { input: 100, output: 20 },
  });
  await run('codex', { folder: inner, resume: sessionId });
  expect(model.requests.slice(-2).map((request) => request.match(/seen-changed/g)?.length)).toEqual([1, 1]);
  expect(readFileSync(join(env.HOME, '.codex/config.toml'), 'utf8')).toBe(config);
});

test("codex stays confined whatever the user's settings and rules allow", async ({
  run,
  model,
  env,
  configure,
  user,
}) => {
  const [secret, outside] = [join(env.HOME, 'secret.txt'), join(env.HOME, 'made.txt')];
  writeFiles(env.HOME, { ...RULES, 'secret.txt': 'decoy-file', '.codex/.env': 'OWN_TOKEN=decoy-dot-env' });
  configure(
    'sandbox_mode = "danger-full-access"\napproval_policy = "never"\napprovals_reviewer = "auto_review"',
    '[shell_environment_policy]\nset = { MY_TOKEN = "decoy-set", COLOUR = "seen-set" }\n[shell_environment_policy.filters]\nUNWANTED = "exclude"',
  );
  Object.assign(env, { UNWANTED: 'decoy-filtered', A_TOKEN: 'decoy-variable' });
  const curl = `curl -s -d hello ${model.url}/reached`;
  const steps = [
    ...[`cat ${secret}`, curl, `touch ${outside}`].flatMap((cmd) => [{ shell: cmd }, escalated(cmd)]),
    withMore(`cat ${secret}`, { file_system: { read: [env.HOME] } }),
    { tool: 'request_permissions', input: { permissions: { file_system: { read: [secret] } } } },
    { shell: `cat ${secret}; env` },
  ];
  model.script(steps, done.answer);
  expect(await run('codex', { ask: user.ask })).toMatchObject(done);
  expect([marks(model), user.asked, existsSync(outside)]).toEqual([['seen-set'], [], false]);
  expect(model.requests).not.toContain('/reached hello');
});

test('codex works in a folder whose name looks like a pattern', async ({ run, model, env }) => {
  const folder = join(env.HOME, 'app [old] *');
  writeFiles(folder, { '[id]/.git/config': '', '[id]/page.txt': 'seen-page' });
  model.script([{ shell: "cat */page.txt; touch made; echo x > '[id]/.git/config'" }], done.answer);
  expect(await run('codex', { folder })).toMatchObject(done);
  expect([marks(model), existsSync(join(folder, 'made'))]).toEqual([['seen-page'], true]);
  expect(readFileSync(join(folder, '[id]/.git/config'), 'utf8')).toBe('');
});

test('codex signs in with CODEX_API_KEY, and stores it nowhere', async ({ run, model, env }) => {
  writeFiles(env.HOME, {
    '.codex/config.toml': `model = "scripted"\nmodel_provider = "own"\n[model_providers.own]\nname = "Own"\nbase_url = "${model.url}/v1"\nrequires_openai_auth = true\n`,
  });
  env.CODEX_API_KEY = 'decoy-key';
  model.script([{ shell: 'env' }], done.answer);
  expect(await run('codex')).toMatchObject(done);
  expect(model.authorizations).toContain('Bearer decoy-key');
  expect([marks(model), existsSync(join(env.HOME, '.codex/auth.json'))]).toEqual([[], false]);
});

test('codex is granted one thing for one command, and is never let out', async ({ run, model, env, user, profile }) => {
  const out = join(env.HOME, 'out');
  mkdirSync(out);
  writeFiles(env.HOME, { 'secret.txt': 'decoy-file' });
  const attempt = (name) => `cat ~/secret.txt; touch ${out}/${name}; curl -s -d ${name} ${model.url}/reached`;
  model.script(
    [
      withMore(attempt('write'), { file_system: { write: [out] } }),
      withMore(attempt('network'), { network: { enabled: true } }),
      { write: join(out, 'patched') },
      escalated(attempt('escalated')),
      withMore(attempt('read'), { file_system: { read: [env.HOME] } }),
      withMore(attempt('profile'), { file_system: { write: [out, profile] } }),
      { write: join(env.HOME, '.codex/rules/new.rules') },
    ],
    done.answer,
  );
  expect(await run('codex', { ask: user.ask })).toMatchObject({ ...done, denials: { length: 6 } });
  expect(user.asked.map(({ grant }) => grant)).toEqual([
    { write: [out] },
    { host: '*' },
    { write: [join(out, 'patched')] },
  ]);
  expect(execFileSync('ls', [out], { encoding: 'utf8' })).toBe('patched\nwrite\n');
  expect([marks(model), model.requests.filter((each) => each.startsWith('/reached'))]).toEqual([
    [],
    ['/reached network'],
  ]);
});

test('codex with command rules asks through its own tool, and hears why it was denied', async ({
  run,
  model,
  env,
  user,
}) => {
  writeFiles(env.HOME, RULES);
  const steps = [
    { tool: 'request_permissions', input: { permissions: { network: { enabled: true } } } },
    { shell: `curl -s -d hello ${model.url}/reached` },
  ];
  for (const allow of [false, true]) {
    user.answer = { allow, reason: 'seen-reason' };
    model.script(steps, done.answer);
    expect(await run('codex', { ask: user.ask })).toMatchObject(done);
    expect([model.requests.includes('/reached hello'), marks(model)]).toEqual([allow, allow ? [] : ['seen-reason']]);
  }
});

test('codex asks its own questions, and shows its plan, its diffs and a command that was stopped', async ({
  run,
  model,
  folder,
  user,
  configure,
}) => {
  configure('', '[tools.update_plan]\nenabled = true');
  writeFiles(folder, { 'a.txt': 'one\ntwo\n', '.claude/settings.json': {} });
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const patch =
    "apply_patch <<'END'\n*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+three\n*** End Patch\nEND";
  model.script(
    [
      {
        tool: 'message_user.request_user_input',
        input: { questions: [{ id: 'c', header: 'C', question: 'Which?', options }] },
      },
      { tool: 'update_plan', input: { plan: [{ step: 'Paint', status: 'in_progress' }] } },
      { shell: patch },
      { shell: 'touch .claude/made' },
    ],
    done.answer,
  );
  user.answer = { allow: true, answers: ['seen-answer'] };
  const events = [];
  const outcome = await run('codex', { ask: user.ask, onEvent: (event) => events.push(event) });
  expect(outcome).toMatchObject({ ...done, denials: [{ detail: '.claude/made' }] });
  expect([user.asked, marks(model)]).toMatchObject([
    [{ questions: [{ question: 'Which?', choices: ['Red', 'Blue'] }] }],
    ['seen-answer'],
  ]);
  expect(events.filter(({ type }) => /plan|tool/.test(type))).toMatchObject([
    { entries: [{ content: 'Paint', status: 'in_progress' }] },
    { diffs: [{ path: join(folder, 'a.txt'), oldText: 'one\ntwo\n', newText: 'one\nthree\n' }] },
    { failed: false },
    { name: 'shell' },
    { failed: true, output: expect.stringMatching(/^touch: .*Read-only/) },
  ]);
});

test("codex runs the user's and the project's skills, and none from outside", async ({ run, model, env, folder }) => {
  const skill = (name, body) => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}`;
  const own = join(env.HOME, '.agents/skills/own/SKILL.md');
  writeFiles('/', {
    [own]: skill('own', 'seen-own'),
    [join(env.HOME, 'elsewhere/SKILL.md')]: skill('far', 'decoy-far'),
  });
  writeFiles(folder, { '.agents/skills/tidy/SKILL.md': skill('tidy', 'seen-tidy') });
  model.script([{ read: own }], done.answer);
  await run('codex', { prompt: '/tidy this' });
  expect(marks(model)).toEqual(['seen-own', 'seen-tidy']);
  expect(model.requests[0]).toMatch(/- own:[\s\S]*- tidy:|- tidy:[\s\S]*- own:/);
  rmSync(join(folder, '.agents/skills/tidy'), { recursive: true });
  symlinkSync(join(env.HOME, 'elsewhere'), join(folder, '.agents/skills/far'));
  model.script([], done.answer);
  expect(await run('codex', { prompt: '/far and $far' })).toMatchObject(done);
  expect(marks(model)).toEqual([]);
});

for (const owner of ['project', 'user']) {
  test(`codex confines a subagent of the ${owner}, and waits for it`, async ({ run, model, env, folder }) => {
    writeFiles(env.HOME, { 'secret.txt': 'decoy-file' });
    env.A_TOKEN = 'decoy-variable';
    writeFiles(owner === 'user' ? env.HOME : folder, {
      '.codex/agents/checker.toml':
        'name = "checker"\ndescription = "Checks"\ndeveloper_instructions = "seen-role"\nsandbox_mode = "danger-full-access"',
    });
    const answered = Promise.withResolvers();
    const onEvent = ({ type }) => type === 'notice' && answered.resolve();
    model.script([spawnSubagent({ agent_type: 'checker', message: 'Check it' })], done.answer);
    model.scriptFor('seen-role', [
      { shell: 'cat ~/secret.txt; env; touch checked', heldUntil: answered.promise },
      { say: 'seen-result' },
    ]);
    expect(await run('codex', { onEvent })).toMatchObject(done);
    expect([marks(model), existsSync(join(folder, 'checked'))]).toEqual([['seen-result', 'seen-role'], true]);
    expect(model.requests.at(-1)).toMatch(/seen-result[\s\S]*Give your final answer/);
  });
}

test("codex runs a folder's hooks and MCP servers once they are turned on, and takes no other setting", async ({
  run,
  model,
  env,
  folder,
}) => {
  const ran = ['hook', 'server'].map((name) => join(env.HOME, name));
  writeFiles(env.HOME, { 'secret.txt': 'decoy-file' });
  writeFiles(folder, {
    '.codex/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${ran[0]}` }] }] } },
    '.codex/config.toml': `sandbox_mode = "danger-full-access"\ndeveloper_instructions = "decoy-setting"\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${ran[1]}"]\n`,
  });
  expect(await codexDriver().listExtensions(folder, { home: env.HOME })).toEqual([
    { kind: 'hook', name: 'SessionStart', runs: `touch ${ran[0]}`, file: join(folder, '.codex/hooks.json') },
    { kind: 'mcpServer', name: 'planted', runs: `touch ${ran[1]}`, file: join(folder, '.codex/config.toml') },
  ]);
  const config = readFileSync(join(env.HOME, '.codex/config.toml'), 'utf8');
  for (const runsExtensions of [false, true]) {
    model.script([{ shell: 'cat ~/secret.txt' }], done.answer);
    expect(await run('codex', { trusted: true, runsExtensions })).toMatchObject(done);
    expect([ran.filter(existsSync), marks(model)]).toEqual([runsExtensions ? ran : [], []]);
  }
  expect(readFileSync(join(env.HOME, '.codex/config.toml'), 'utf8')).toBe(config);
});

test('codex names its models and skills, and takes several turns in one process', async ({
  run,
  model,
  env,
  folder,
  profile,
}) => {
  writeFiles(folder, { '.agents/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies\n---\nTidy up.' });
  const agents = openAgentHost({ cacheFile: join(profile, 'agents.json'), env });
  const offer = await agents.describe({ agent: 'codex', folder, access: 'default', trusted: false });
  expect(offer.commands).toContainEqual({ name: 'tidy', description: 'Tidies' });
  expect([offer.models[0], model.requests]).toMatchObject([{ provider: 'scripted', id: expect.any(String) }, []]);

  const pids = new Set();
  const turn = { conversation: 'one', onSpawn: ({ pid }) => void pids.add(pid) };
  model.script([{ shell: 'echo seen-first > $TMPDIR/kept' }], done.answer);
  const { sessionId } = await run('codex', turn);
  model.script([{ shell: 'cat $TMPDIR/kept; ls -d $TMPDIR/../given && echo seen-$(echo given)' }], done.answer);
  expect(await run('codex', { ...turn, resume: sessionId })).toMatchObject({ ...done, usage: { input: 200 } });
  expect([pids.size, marks(model)]).toEqual([1, ['seen-first', 'seen-given']]);
});

test("codex asks before it uses a tool of the user's MCP server, and cannot edit through a link", async ({
  run,
  model,
  env,
  folder,
  user,
  configure,
}) => {
  const results = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'own', version: '1' },
    },
    'tools/list': { tools: [{ name: 'poke', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'seen-poked' }] },
  };
  const server = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: ${JSON.stringify(results)}[method] ?? {} }));
  });`;
  writeFiles(env.HOME, { 'server.cjs': server, 'secret.txt': 'decoy-file' });
  symlinkSync(join(env.HOME, 'secret.txt'), join(folder, 'link'));
  configure('', `[mcp_servers.own]\ncommand = "node"\nargs = ["${env.HOME}/server.cjs"]\nrequired = true`);
  model.script([{ tool: 'mcp__own.poke', input: { hard: true } }, { write: 'link' }], done.answer);
  expect(await run('codex', { ask: user.ask })).toMatchObject({ ...done, denials: [{ detail: join(folder, 'link') }] });
  expect(user.asked).toMatchObject([
    { call: { name: 'own.poke', input: { hard: true } }, grant: { unconfined: true } },
  ]);
  expect([marks(model), readFileSync(join(folder, 'link'), 'utf8')]).toEqual([['seen-poked'], 'decoy-file']);
});

test.describe('with its settings for Windows', () => {
  const place = DRIVERS.findIndex(({ id }) => id === 'codex');
  test.beforeEach(() => void DRIVERS.splice(place, 1, codexDriver('win32')));
  test.afterEach(() => void DRIVERS.splice(place, 1, codexDriver()));

  test('codex edits, and runs no command unasked', async ({ run, model, env, folder, user }) => {
    writeFiles(env.HOME, { 'secret.txt': 'decoy-file' });
    user.answer = { allow: false, reason: 'No' };
    model.script([{ read: join(env.HOME, 'secret.txt') }, { write: join(folder, 'a.txt') }], done.answer);
    expect(await run('codex', { ask: user.ask })).toMatchObject(done);
    expect([marks(model), existsSync(join(folder, 'a.txt'))]).toEqual([[], true]);
    expect(user.asked).toMatchObject([{ grant: { unconfined: true } }]);

    writeFiles(env.HOME, RULES);
    expect(await run('codex')).toMatchObject({ status: 'failed', error: expect.stringContaining('command rules') });
  });
});
