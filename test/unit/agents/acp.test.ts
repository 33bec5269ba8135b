import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { confine } from '#electron/agents/confinement/confinement.ts';
import { customDriver } from '#electron/agents/drivers/acp/custom.ts';
import { gemini } from '#electron/agents/drivers/acp/gemini/gemini.ts';
import { opencode } from '#electron/agents/drivers/acp/opencode/opencode.ts';
import { trackTurn } from '#electron/agents/turn-report.ts';
import { installFakeAcpAgent } from '../../support/fake-acp-agent.ts';
import { writeFiles } from '../../support/scripted-model/agent-home.ts';
import { setUp } from './set-up.ts';

const step = (name, value) => `do:${name} ${JSON.stringify(value)}`;

function setUpOpenCode(options?) {
  const rig = setUp(options);
  installFakeAcpAgent(rig.fake.folder);
  return { ...rig, run: (prompt, turn?) => rig.run(prompt, { agent: 'opencode', ...turn }) };
}

/** The fake as an agent that the user has added, with a person who allows whatever is asked. */
async function connectCustom(access) {
  const { home, folder, fake } = setUp();
  const path = installFakeAcpAgent(fake.folder);
  const setup = { agent: 'own', folder, access, trusted: false };
  const installation = { path, env: {}, home, profile: join(home, 'profile') };
  const confinement = await confine(setup, installation);
  const driver = customDriver({ id: 'own', label: 'Own', command: path, args: ['acp'] });
  const launch = await driver.launch({ ...setup, installation, confinement });
  const child = spawn(path, launch.args, { env: {} });
  onTestFinished(() => confinement.release().then(() => void child.kill()));
  const [report, grants] = [trackTurn(() => {}), []];
  const connection = launch.connect({
    report,
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    ask: async ({ grant }) => ({ allow: grants.push(grant) > 0 }),
  });
  createInterface({ input: child.stdout }).on('line', connection.read);
  await connection.open();
  async function ask(toolCall) {
    await connection.prompt({ text: step('ask', toolCall) });
    return grants.pop() ?? report.outcome({ status: 'done' }).answer;
  }
  return { home, folder, ask };
}

describe.skipIf(process.platform === 'win32')('an ACP agent', () => {
  test('is heard whole among damaged lines, and its history is not heard again', async () => {
    const { run, events } = setUpOpenCode();
    const call = { toolCallId: 'a', title: 'bash', kind: 'execute' };
    const content = [{ type: 'content', content: { type: 'text', text: 'A rule which prevents you' } }];
    const script = [
      ...['do:say Trying.', 'do:print {"jsonrpc":', 'do:print []', 'do:print null'],
      step('update', { sessionUpdate: 'plan', entries: [{ content: 'List', status: 'pending', priority: 'low' }] }),
      step('update', { sessionUpdate: 'tool_call', ...call }),
      step('update', {
        sessionUpdate: 'tool_call_update',
        ...call,
        status: 'failed',
        rawInput: { command: 'ls' },
        content,
      }),
      ...['do:say The', 'do:say  end'],
    ];
    expect(await run(script.join('\n'), { resume: 'one' })).toMatchObject({
      status: 'done',
      answer: 'The end',
      sessionId: 'one',
      denials: [{ tool: 'bash', detail: 'ls' }],
    });
    expect(events.map(({ type }) => type)).toEqual([
      'text',
      'plan',
      'toolCall',
      'denial',
      'toolResult',
      'text',
      'text',
    ]);
    expect(await run('Go', { resume: 'gone' })).toMatchObject({ code: 'noSession' });
  });

  test.each([
    [{ result: { stopReason: 'refusal' } }, 'refusal'],
    [{ result: { stopReason: 'max_tokens' } }, 'cutOff'],
    [{ result: { stopReason: 'end_turn' } }, 'noAnswer'],
    [{ result: { stopReason: 'constructor' } }, 'agent'],
    [{ error: { code: -32000, message: 'Sign in' } }, 'signedOut'],
    [{ error: { code: 429, message: 'Later' } }, 'usageLimit'],
  ])('that ends with %j fails as %s', async (ending, code) => {
    expect(await setUpOpenCode().run(step('end', ending))).toMatchObject({ status: 'failed', code });
  });

  test('of the user’s own gets what the level allows, is asked about the rest, and is never allowed for good', async () => {
    const { home, folder, ask } = await connectCustom('default');
    mkdirSync(join(home, 'beside/deep'), { recursive: true });
    symlinkSync(join(home, 'beside/deep'), join(folder, 'door'));
    symlinkSync(join(home, 'absent'), join(folder, 'dangling'));
    const touch = (kind, path) => ask({ kind, locations: [{ path }] });
    for (const [kind, path] of [
      ['read', 'a'],
      ['read', '.env.example'],
      ['edit', 'new/a'],
    ]) {
      expect(await touch(kind, path), path).toBe('allow_once');
    }
    for (const path of ['../a', 'door/a', 'door/../a', '.env', 'deep/.ENV.local', '/etc/hosts']) {
      expect(await touch('read', path), path).toBe('reject_once');
    }
    for (const path of ['dangling', '.git/hooks/a', 'deep/.Gemini/settings.json', 'opencode.json']) {
      expect(await touch('edit', path), path).toBe('reject_once');
    }
    expect(await touch('edit', 'door/a')).toEqual({ write: [join(home, 'beside/deep/a')] });
    expect(await ask({ kind: 'fetch', rawInput: { url: 'https://example.com/a' } })).toEqual({ host: 'example.com' });
    for (const kind of ['execute', 'other', 'edit']) expect(await ask({ kind })).toEqual({ unconfined: true });

    const readOnly = await connectCustom('readOnly');
    expect(await readOnly.ask({ kind: 'execute' })).toBe('reject_once');
    expect(await readOnly.ask({ kind: 'edit', locations: [{ path: 'a' }] })).toBe('reject_once');
  });

  test('OpenCode gets no prompt when it has not loaded the plugin', async () => {
    const { run, events } = setUpOpenCode({ env: { FAKE_WITHOUT_PLUGIN: '1' } });
    expect(await run('Go')).toMatchObject({ status: 'failed', error: expect.stringContaining('nothing was sent') });
    expect(events).toEqual([]);
  });

  test.each([
    ['../opencode.json', 'untrusted'],
    ['.opencode/plugins/a.js', 'untrusted'],
    ['.opencode/commands/a.md', undefined],
    ['../../.opencode/plugins/a.js', undefined],
  ])('OpenCode in a folder with %s: %s', async (name, code) => {
    const { run, folder } = setUpOpenCode();
    const project = join(folder, 'project');
    writeFiles(project, { 'a.txt': '', [name]: '{}' });
    expect((await run('Go', { folder: project })).code).toBe(code);
    if (code) expect(await run('Go', { folder: project, trusted: true })).toMatchObject({ status: 'done' });
  });
});

test('a folder’s hooks, MCP servers and plugins are listed from files with comments', async () => {
  const { folder } = setUp();
  const hooks = { BeforeTool: [{ hooks: [{ type: 'command', command: 'lint' }] }], enabled: true };
  writeFiles(folder, {
    '.gemini/settings.json': `\uFEFF// Ours\n${JSON.stringify({ hooks, mcpServers: { db: { command: 'db', args: ['-q'] } } })}`,
    'opencode.jsonc': '{ /* Ours */ "mcp": { "web": { "url": "http://127.0.0.1/mcp" }, }, "plugin": ["tidy"] }',
    '.opencode/plugins/a.js': '',
  });
  const listed = async (driver) =>
    (await driver.listExtensions(folder)).map(({ kind, name, runs }) => [kind, name, runs]);
  expect(await listed(gemini)).toEqual([
    ['hook', 'BeforeTool', 'lint'],
    ['mcpServer', 'db', 'db -q'],
  ]);
  expect(await listed(opencode)).toEqual([
    ['mcpServer', 'web', 'http://127.0.0.1/mcp'],
    ['plugin', 'tidy', 'tidy'],
    ['plugin', 'a.js', expect.stringMatching(/^file:.*a\.js$/)],
  ]);
});
