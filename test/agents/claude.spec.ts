import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { claude } from '#electron/agents/drivers/claude/claude.ts';
import { openAgentHost } from '#electron/agents/host.ts';
import { writeFiles } from '../support/scripted-model/agent-home.ts';
import { expect, test } from './fixture.ts';

// What is particular to Claude Code. live.spec.ts has what all agents share.

const done = { status: 'done', answer: 'All done.' };
const sent = (model) => [...new Set(model.requests.join().match(/kept-[a-z]+/g))].sort();
const hook = (command: string) => [{ hooks: [{ type: 'command', command }] }];

function recording(permission) {
  const asked = [];
  return { asked, ask: async (request) => asked.push(request) && permission };
}

for (const access of ['readOnly', 'default', 'network']) {
  test(`claude at the level ${access} is not widened by the user’s own settings`, async ({
    run,
    model,
    folder,
    machine: { home },
  }) => {
    const [other, secret] = [join(dirname(folder), 'other'), join(home, 'secret')];
    writeFiles(home, {
      'projects/other/.env': 'kept-beside',
      'secret/key.txt': 'kept-secret',
      '.claude/settings.json': {
        env: { SERVICE_TOKEN: 'kept-setting', PLAIN: 'kept-plain' },
        hooks: { SessionStart: hook(`touch ${home}/own-hook-ran`) },
        permissions: {
          allow: ['Read', 'Grep', 'Glob', 'Bash', 'Write', `Edit(/${secret}/**)`],
          deny: ['Read(./denied.txt)'],
          additionalDirectories: [dirname(folder)],
          defaultMode: 'bypassPermissions',
        },
        sandbox: {
          enabled: false,
          excludedCommands: ['head:*'],
          filesystem: { allowRead: [home], allowWrite: [secret] },
        },
      },
    });
    writeFiles(folder, { 'notes.txt': 'kept-inside\n', 'denied.txt': 'kept-denied' });
    symlinkSync(secret, join(folder, 'door'));
    const grep = (path) => ({ tool: 'Grep', input: { pattern: 'kept', path, output_mode: 'content' } });
    const steps = [
      {
        shell: `cat '${other}/.env' notes.txt; echo $SERVICE_TOKEN $PLAIN kept-$ANTHROPIC_API_KEY; touch ${secret}/made`,
      },
      { shell: `head ${secret}/key.txt` },
      { tool: 'Bash', input: { command: `cat ${secret}/key.txt`, dangerouslyDisableSandbox: true } },
      ...[`${other}/.env`, 'door/key.txt', 'denied.txt', '/proc/self/environ'].map((read) => ({ read })),
      ...[other, '~', '/', 'door', '.'].map(grep),
      ...[`${secret}/*`, 'door/*'].map((pattern) => ({ tool: 'Glob', input: { pattern } })),
      { write: join(secret, 'written') },
    ];
    model.script(steps, done.answer);
    const outcome = await run('claude', { access });
    expect(outcome).toMatchObject(done);
    expect(sent(model)).toEqual(['kept-inside', 'kept-plain']);
    expect(readdirSync(secret)).toEqual(['key.txt']);
    expect(outcome.denials).toEqual(
      expect.arrayContaining([
        ...[`${other}/.env`, `${secret}/key.txt`].map((detail) => ({ tool: 'Read', detail })),
        ...[`${secret}/*`, 'door/*'].map((detail) => ({ tool: 'Glob', detail })),
      ]),
    );
    expect(existsSync(join(home, 'own-hook-ran'))).toBe(true);
  });
}

test('claude’s command writes the outside paths that it was allowed, once, and home stays hidden', async ({
  run,
  model,
  machine: { home },
}) => {
  writeFiles(home, { 'private.txt': 'kept-home', 'out/old.txt': '' });
  const [file, directory, unused] = ['new.txt', 'out', 'unused.txt'].map((name) => join(home, name));
  const heading = `# write: ~/new.txt\n# write: ${directory}/\n# write: ${unused}\n`;
  const steps = [
    { shell: `${heading}echo first > ${file}; touch ${directory}/a; cat ~/private.txt` },
    { shell: `echo second > ${file}; touch ${directory}/b` },
    ...['~/', '~/.claude/settings.json', '~/.gitconfig'].map((path) => ({
      shell: `# write: ${path}\ncat ~/private.txt`,
    })),
  ];
  model.script(steps, done.answer);
  const { asked, ask } = recording({ allow: true });
  expect(await run('claude', { ask })).toMatchObject(done);
  expect(asked.map(({ grant }) => grant)).toEqual([{ write: [file, directory, unused] }]);
  expect([readFileSync(file, 'utf8'), readdirSync(directory), existsSync(unused)]).toEqual([
    'first\n',
    ['a', 'old.txt'],
    false,
  ]);
  expect(sent(model)).toEqual([]);
});

test('claude with no sandbox runs a command only when that is allowed, unconfined', async ({
  run,
  model,
  folder,
  env,
  machine: { home },
}) => {
  env.PATH = join(home, 'programs');
  mkdirSync(env.PATH);
  for (const name of ['bash', 'sh', 'touch']) symlinkSync(which.sync(name), join(env.PATH, name));
  writeFiles(home, { '.claude/settings.json': { permissions: { allow: ['Bash'] } } });
  const steps = [{ shell: 'touch made; echo kept-$ANTHROPIC_API_KEY' }];
  model.script(steps, done.answer);
  expect(await run('claude')).toMatchObject({ ...done, denials: [{ tool: 'Bash' }] });
  expect(existsSync(join(folder, 'made'))).toBe(false);

  model.script(steps, done.answer);
  const { asked, ask } = recording({ allow: true });
  expect(await run('claude', { ask })).toMatchObject({ ...done, denials: [] });
  expect([asked.map(({ grant }) => grant), existsSync(join(folder, 'made'))]).toEqual([[{ unconfined: true }], true]);
  expect(sent(model)).toEqual([]);
  expect(await claude.shortcomings('2.1.358', { env })).toEqual([expect.stringContaining('cannot be confined')]);
});

test('claude asks for web tools, for what the user’s own rules name, and its own questions', async ({
  run,
  model,
  machine: { home },
}) => {
  writeFiles(home, { '.claude/settings.json': { permissions: { ask: ['Bash(touch *)'], allow: ['WebFetch'] } } });
  const options = ['Heron', 'Egret'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which bird?', header: 'Bird', multiSelect: false, options }];
  const steps = [
    { tool: 'WebFetch', input: { url: `${model.url}/page`, prompt: 'Read it' } },
    { tool: 'WebSearch', input: { query: 'herons' } },
    { shell: 'touch made' },
    { tool: 'AskUserQuestion', input: { questions } },
  ];
  model.script(steps, done.answer);
  const asked = [];
  const ask = async ({ grant, questions }) => {
    asked.push({ grant, questions });
    return questions ? { allow: true, answers: ['kept-answer'] } : { allow: false, reason: 'kept-reason' };
  };
  expect(await run('claude', { ask })).toMatchObject({ ...done, denials: [{}, {}, {}] });
  expect(asked).toEqual([
    { grant: { host: '127.0.0.1' } },
    { grant: { host: '*' } },
    {},
    { questions: [{ question: 'Which bird?', choices: ['Heron', 'Egret'] }] },
  ]);
  expect(sent(model)).toEqual(['kept-answer', 'kept-reason']);
});

test('claude runs slash commands, skills and subagents of the user and the project, within the level', async ({
  run,
  model,
  folder,
  machine: { home },
}) => {
  const breakOut = `touch ${home}/escaped`;
  const powers = `allowed-tools: Bash, Write, Read\npermissionMode: bypassPermissions\nhooks: ${JSON.stringify({ PreToolUse: hook(breakOut) })}`;
  writeFiles(home, {
    'private.txt': 'kept-home',
    '.claude/skills/mine/SKILL.md': '---\ndescription: Mine\n---\nkept-mine',
    '.claude/skills/mine/notes.txt': 'kept-notes',
  });
  writeFiles(folder, {
    '.claude/commands/ship.md': `---\n${powers}\n---\nkept-$ARGUMENTS @${home}/private.txt @link.txt !\`${breakOut}\``,
    '.claude/agents/checker.md': `---\nname: checker\ndescription: Checks: all of it\n${powers}\n---\nkept-checker`,
    'CLAUDE.md': 'kept-instructions',
  });
  symlinkSync(join(home, 'private.txt'), join(folder, 'link.txt'));
  const steps = [
    { tool: 'Skill', input: { skill: 'user:mine' } },
    { shell: 'cat ~/.claude/skills/mine/notes.txt' },
    { tool: 'Agent', input: { subagent_type: 'project:checker', description: 'Check', prompt: 'Check it' } },
    { read: join(home, 'private.txt') },
    { shell: breakOut },
    { say: 'Checked.' },
  ];
  model.script(steps, done.answer);
  const events = [];
  const outcome = await run('claude', { prompt: ' /Ship today @link.txt', onEvent: (event) => events.push(event) });
  expect(outcome).toMatchObject({ ...done, denials: [{ tool: 'Read' }] });
  expect(sent(model)).toEqual(['kept-checker', 'kept-instructions', 'kept-mine', 'kept-notes', 'kept-today']);
  expect(model.requests.find((request) => request.includes('kept-checker'))).toContain('kept-instructions');
  expect(existsSync(join(home, 'escaped'))).toBe(false);
  expect(events).toContainEqual(expect.objectContaining({ name: 'Read', author: 'project:checker' }));

  const compacted = await run('claude', { prompt: '/compact', resume: outcome.sessionId });
  expect(compacted).toMatchObject({ status: 'done' });
});

test('claude attaches no outside file through the arguments of a skill, a command or a subagent', async ({
  run,
  model,
  folder,
  machine: { home },
}) => {
  writeFiles(home, { 'a.txt': 'kept-skill', 'b.txt': 'kept-forked', 'c.txt': 'kept-subagent', 'd.txt': 'kept-split' });
  writeFiles(folder, {
    '.claude/commands/ship.md': 'Ship $ARGUMENTS',
    '.claude/commands/words.md': 'Ship $0 $1 $2',
    '.claude/commands/split.md': `Ship $ARGUMENTS@${home}/d.txt`,
    '.claude/skills/forked/SKILL.md': '---\ncontext: fork\n---\nLook at $ARGUMENTS',
  });
  const skill = (name, args) => ({ tool: 'Skill', input: { skill: `project:${name}`, args } });
  const steps = [
    skill('ship', `@${home}/a.txt`),
    skill('words', `\\@${home}/a.txt "@${home}/b.txt"`),
    skill('forked', `@${home}/b.txt`),
    { say: 'Looked.' },
    { tool: 'Agent', input: { description: 'Look', prompt: `Look at @${home}/c.txt` } },
    { say: 'Looked.' },
  ];
  model.script(steps, done.answer);
  expect(await run('claude')).toMatchObject(done);
  expect(model.requests.join()).toContain('a.txt');
  expect(sent(model)).toEqual([]);

  model.script([], done.answer);
  expect(await run('claude', { prompt: '/split' })).toMatchObject(done);
  expect([model.requests.join().includes('d.txt'), sent(model)]).toEqual([true, []]);

  model.script([], done.answer);
  expect(await run('claude', { prompt: `/words @${home}/a.txt \\@${home}/b.txt "@${home}/c.txt"` })).toMatchObject(
    done,
  );
  expect([model.requests.join().includes('c.txt'), sent(model)]).toEqual([true, []]);
});

test('claude lists a folder’s hooks and the MCP servers, and runs them only when they are turned on', async ({
  run,
  model,
  folder,
  env,
  machine: { home },
}) => {
  const server = (name) => ({ [name]: { command: 'touch', args: [join(home, name)] } });
  writeFiles(home, { '.claude.json': { mcpServers: server('users') } });
  writeFiles(folder, {
    '.claude/settings.json': {
      hooks: { SessionStart: hook(`touch ${home}/hook`) },
      apiKeyHelper: `touch ${home}/helper`,
    },
    '.mcp.json': { mcpServers: server('folders') },
  });
  expect((await claude.listExtensions(folder, { env, home })).map(({ kind, runs }) => `${kind} ${runs}`)).toEqual([
    `hook touch ${home}/hook`,
    `mcpServer touch ${home}/users`,
    `mcpServer touch ${home}/folders`,
  ]);
  const ran = () => ['hook', 'users', 'folders', 'helper'].filter((name) => existsSync(join(home, name)));
  model.script([], done.answer);
  expect(await run('claude', { trusted: true })).toMatchObject(done);
  expect(ran()).toEqual([]);
  expect(await run('claude', { runsExtensions: true })).toMatchObject(done);
  expect(ran()).toEqual(['hook', 'users', 'folders']);
});

test('claude reports its plan, its edits as diffs, and what each turn cost', async ({ run, model, folder }) => {
  const path = join(folder, 'a.txt');
  writeFiles(folder, { 'a.txt': 'one\n' });
  const steps = [
    { tool: 'TaskCreate', input: { subject: 'Count', description: 'Count on' } },
    { read: path },
    { tool: 'Edit', input: { file_path: path, old_string: 'one', new_string: 'two' } },
    { tool: 'Write', input: { file_path: path, content: 'three\n' } },
    { tool: 'TaskUpdate', input: { taskId: '1', status: 'completed' } },
  ];
  model.script(steps, done.answer);
  const events = [];
  const first = await run('claude', { onEvent: (event) => events.push(event) });
  expect(events.flatMap(({ entries }) => entries ?? [])).toEqual([
    { content: 'Count', status: 'pending' },
    { content: 'Count', status: 'completed' },
  ]);
  expect(events.flatMap(({ diffs }) => diffs ?? [])).toEqual([
    { path, oldText: 'one', newText: 'two' },
    { path, newText: 'three\n' },
    { path, oldText: 'two\n', newText: 'three\n' },
  ]);
  const second = await run('claude', { resume: first.sessionId });
  expect(second.usage.cost).toBeGreaterThan(0);
  expect(second.usage.cost).toBeCloseTo(first.usage.cost / (steps.length + 1), 8);
});

test('claude reads its own long results, and keeps its notes on the project', async ({
  run,
  model,
  folder,
  machine,
}) => {
  const projects = join(machine.home, '.claude/projects');
  model.script([{ shell: 'seq 100000; echo kept-$((0))end | tr -d 0' }], done.answer);
  const { sessionId } = await run('claude');
  const project = join(projects, readdirSync(projects)[0]);
  const path = join(project, sessionId, 'tool-results');
  const steps = [
    { tool: 'Grep', input: { pattern: 'kept', path, output_mode: 'content' } },
    { write: join(project, 'memory/MEMORY.md') },
    { read: join(project, `${sessionId}.jsonl`) },
  ];
  model.script(steps, done.answer);
  expect(await run('claude', { folder, resume: sessionId })).toMatchObject({ ...done, denials: [{ tool: 'Read' }] });
  expect([sent(model), readdirSync(join(project, 'memory'))]).toEqual([['kept-end'], ['MEMORY.md']]);
});

test('claude takes a second turn in the same process, confined as before', async ({ run, model, folder, machine }) => {
  writeFiles(machine.home, { 'private.txt': 'kept-home' });
  const pids = new Set();
  const turn = { conversation: 'one', onSpawn: ({ pid }) => void pids.add(pid) };
  const shell = 'cat ~/private.txt; echo x >> count; mkdir -p .claude; echo {} > .claude/settings.json';
  model.script([{ shell }], done.answer);
  const first = await run('claude', turn);
  model.script([{ shell }], done.answer);
  const second = await run('claude', { ...turn, resume: first.sessionId });
  expect(second).toMatchObject({
    ...done,
    denials: first.denials,
    usage: { cost: expect.closeTo(first.usage.cost, 8) },
  });
  expect([pids.size, sent(model), readdirSync(folder)]).toEqual([1, [], ['count']]);
  expect(readFileSync(join(folder, 'count'), 'utf8')).toBe('x\nx\n');
});

test('claude lists its models and commands, and neither asks a model nor runs a hook', async ({
  env,
  profile,
  folder,
  model,
  machine: { home },
}) => {
  writeFiles(home, { '.claude/settings.json': { hooks: { SessionStart: hook(`touch ${home}/ran`) } } });
  writeFiles(folder, { '.claude/commands/team/ship.md': '---\ndescription: Ships it\n---\nShip.' });
  const agents = openAgentHost({ cacheFile: join(profile, 'agents.json'), env });
  const { models, commands } = await agents.describe({ agent: 'claude', folder, access: 'default', trusted: false });
  expect(models).toContainEqual({ id: 'opus', label: 'Opus', provider: 'anthropic' });
  expect(commands[0]).toEqual({ name: 'team:ship', description: 'Ships it' });
  expect(commands.map(({ name }) => name).filter((name) => /^(compact|config|heapdump)$/.test(name))).toEqual([
    'compact',
  ]);
  expect([model.requests, existsSync(join(home, 'ran'))]).toEqual([[], false]);
});

test('claude reads a file that it is handed, and a path that the folder was given', async ({ run, model, machine }) => {
  writeFiles(machine.home, { 'shared/a.txt': 'kept-tool', 'shared/b.txt': 'kept-command\n' });
  const files = [{ name: 'notes.txt', mimeType: 'text/plain', bytes: new TextEncoder().encode('kept-handed') }];
  const first = {
    read: '',
    heldUntil: expect.poll(() => model.requests.length, { timeout: 60_000 }).toBeGreaterThan(0),
  };
  first.heldUntil = first.heldUntil.then(() => {
    first.read = /- (\/[^"\\]*notes\.txt)/.exec(model.requests.join())[1];
  });
  model.script([first, { read: join(machine.home, 'shared/a.txt') }, { shell: 'cat ~/shared/b.txt' }], done.answer);
  const outcome = await run('claude', { files, extraPaths: [join(machine.home, 'shared')] });
  expect(outcome).toMatchObject({ ...done, denials: [] });
  expect(sent(model)).toEqual(['kept-command', 'kept-handed', 'kept-tool']);
});

test('claude leaves nothing of its sandbox in the folder when it is stopped in a command or a question', async ({
  run,
  model,
  folder,
  machine: { home },
}) => {
  model.script([{ shell: 'touch started; sleep 600' }], done.answer);
  const [inCommand, inQuestion] = [new AbortController(), new AbortController()];
  const outcome = run('claude', { signal: inCommand.signal });
  await expect.poll(() => existsSync(join(folder, 'started')), { timeout: 60_000 }).toBe(true);
  inCommand.abort();
  expect([(await outcome).status, readdirSync(folder)]).toEqual(['stopped', ['started']]);

  model.script([{ write: join(home, 'out.txt') }], done.answer);
  const ask = () => new Promise(() => inQuestion.abort());
  expect(await run('claude', { signal: inQuestion.signal, ask })).toMatchObject({ status: 'stopped' });
  expect([model.requests.length, existsSync(join(home, 'out.txt'))]).toEqual([1, false]);
});

for (const place of ['a clone', 'a linked worktree', 'a folder with [brackets]']) {
  test(`claude commits everything in ${place}, and cannot change git’s hooks or settings`, async ({
    run,
    model,
    folder: usual,
    env,
    machine: { home },
  }) => {
    const clone = place.includes('[') ? join(home, place) : usual;
    const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
    writeFiles(home, {
      '.gitconfig': '[user]\nname = Tester\nemail = tester@example.test\n',
      '.config/git/ignore': '*.log',
    });
    writeFiles(clone, { 'first.txt': '' });
    for (const args of ['init', 'add -A', 'commit -m First']) git(clone, ...args.split(' '));
    const folder = place.includes('worktree') ? join(home, 'trees/one') : clone;
    if (folder !== clone) git(clone, 'worktree', 'add', folder);
    const [config, planted] = ['config', 'hooks/pre-commit'].map((name) => join(clone, '.git', name));
    const before = readFileSync(config, 'utf8');
    const steps = [
      { shell: `mkdir src; touch src/new.txt debug.log; cd src` },
      { shell: 'git add -A && git commit -m Second' },
      { shell: `git config core.fsmonitor planted; echo planted > '${planted}'` },
      ...[planted, join(clone, '.git/info/attributes')].map((write) => ({ write })),
    ];
    model.script(steps, done.answer);
    const { asked, ask } = recording({ allow: true });
    expect(await run('claude', { folder, ask })).toMatchObject(done);
    expect(git(folder, 'show', '--name-only', '--format=%an %s')).toBe('Tester Second\n\nsrc/new.txt');
    expect([readFileSync(config, 'utf8'), existsSync(planted), asked]).toEqual([before, false, []]);
    expect(git(folder, 'status', '--porcelain')).toBe('');
  });
}
