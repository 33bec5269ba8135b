import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { customDriver } from '#electron/agents/drivers/acp/custom.ts';
import { AGENT_LIMITS } from '#electron/agents/limits.ts';
import { startAgent } from '#electron/agents/start-agent.ts';
import { expect, test } from './fixture.ts';

test('Qwen Code, added by its command, edits, asks about a command and resumes', async ({
  env,
  model,
  folder,
  profile,
  machine: { home },
}) => {
  // It needs Node 22, which Electron has.
  const args = [join(env.COMPANION_AGENT_PATH, 'qwen'), '--acp', '--auth-type', 'openai', '--approval-mode', 'default'];
  const driver = customDriver({ id: 'qwen', label: 'Qwen Code', command: process.execPath, args });
  const own = { ELECTRON_RUN_AS_NODE: '1', OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: 'a', OPENAI_MODEL: 'b' };
  const installation = { path: process.execPath, env: { ...env, ...own }, home, profile };
  const asked = [];
  const broker = async (_turn, { call, grant }) => ({
    allow: asked.push([call.input.command, grant]) === 1,
    reason: 'No.',
  });

  async function run(more) {
    const signal = new AbortController().signal;
    const turn = { agent: 'qwen', folder, access: 'default', trusted: false, signal, onEvent() {}, ...more };
    const journal = { addProcess() {}, removeProcess() {} };
    const agent = await startAgent(turn, { driver, installation }, { limits: AGENT_LIMITS, broker, journal });
    return agent.runTurn(turn).finally(() => agent.end({ gently: true }));
  }

  const shell = (command) => ({ tool: 'run_shell_command', input: { command, is_background: false } });
  const write = { tool: 'write_file', input: { file_path: join(folder, 'written'), content: 'Hello' } };
  model.script([write, shell('touch allowed')], 'All done.');
  const first = await run({ prompt: 'Remember the heron' });
  expect(first).toMatchObject({ status: 'done', answer: 'All done.', denials: [] });

  model.script([shell('touch denied')], 'All done.');
  const second = await run({ prompt: 'Go on', resume: first.sessionId });
  expect(second).toMatchObject({ sessionId: first.sessionId, denials: [{ detail: 'touch denied' }] });
  expect(model.requests.join()).toContain('Remember the heron');
  expect(asked).toEqual(['touch allowed', 'touch denied'].map((command) => [command, { unconfined: true }]));
  expect(['written', 'allowed', 'denied'].map((name) => existsSync(join(folder, name)))).toEqual([true, true, false]);
});
