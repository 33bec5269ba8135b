import { globSync, mkdirSync, symlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { openAgentHost } from '#electron/agents/host.ts';
import { test as base, expect } from '../support/app.ts';
import { pointAgentsAt } from '../support/scripted-model/agent-home.ts';
import { startScriptedModel } from '../support/scripted-model/server.ts';

export { expect };

export const AGENTS = ['claude', 'codex', 'gemini', 'opencode'];

/** OpenCode would download it, and Codex comes with one. */
function giveOpenCodeRipgrep(home: string): void {
  const [ripgrep = ''] = globSync(join(process.env.COMPANION_TEST_AGENTS ?? '', '../@openai/*/vendor/*/*/rg'));
  mkdirSync(join(home, '.cache/opencode/bin'), { recursive: true });
  symlinkSync(ripgrep, join(home, '.cache/opencode/bin/rg'));
}

export const test = base.extend({
  model: async ({}, use) => {
    expect(Object.keys(networkInterfaces()), 'Run these with `npm run test:agents`.').toEqual(['lo']);
    const model = await startScriptedModel();
    await use(model);
    model.close();
  },
  /** The environment in which the pinned agents are the only ones found, and use the scripted model. */
  env: ({ machine, model }, use) => {
    giveOpenCodeRipgrep(machine.home);
    return use({
      ...machine.env,
      ...pointAgentsAt(model.url, machine.home),
      PATH: `${dirname(which.sync('node'))}:${machine.env.PATH}`,
      COMPANION_AGENT_PATH: process.env.COMPANION_TEST_AGENTS ?? '',
    });
  },
  folder: ({ machine }, use) => {
    const folder = join(machine.home, 'projects', 'première (1) & 100%');
    mkdirSync(folder, { recursive: true });
    return use(folder);
  },
  /** Hidden and with a space, like a real one. */
  profile: ({ machine }, use) => use(join(machine.home, '.config', 'Worklyn Companion (1)')),
  limits: [{}, { option: true }],
  /** Runs one turn with no app around it. */
  run: async ({ profile, env, folder, limits }, use) => {
    const agents = openAgentHost({ cacheFile: join(profile, 'agents.json'), env, limits });
    const stop = new AbortController();
    const defaults = { folder, prompt: 'Go', access: 'default', trusted: false, signal: stop.signal, onEvent() {} };
    await use((agent, turn = {}) => agents.runTurn({ agent, ...defaults, ...turn }));
    stop.abort();
    await agents.endIdle();
  },
});
