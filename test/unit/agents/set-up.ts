import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openAgentHost } from '#electron/agents/host.ts';
import type { AgentLimits } from '#electron/agents/limits.ts';
import type { AgentTurn } from '#electron/agents/turn.ts';
import type { ConversationEvent } from '#shared/conversation/events.ts';
import { installFakeAgent } from '../../support/fake-agent.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

/** A scratch home with a folder to work in and the fake agent as the only one installed. */
export function setUp({ limits, env }: { limits?: Partial<AgentLimits>; env?: NodeJS.ProcessEnv } = {}) {
  const home = scratchFolder();
  const folder = join(home, 'work');
  mkdirSync(folder);
  const fake = installFakeAgent(join(home, 'agents'));
  const agents = openAgentHost({
    cacheFile: join(home, 'agents.json'),
    env: { HOME: home, COMPANION_AGENT_PATH: fake.folder, ...env },
    limits: { killGraceMs: 200, ...limits },
  });
  const events: ConversationEvent[] = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const run = (prompt: string, turn: Partial<AgentTurn> = {}) =>
    agents.runTurn({
      ...{ agent: 'claude', folder, prompt, access: 'default', trusted: false, signal: stop.signal },
      onEvent: (event) => events.push(event),
      ...turn,
    });
  const hasSaid = (text: string): boolean => events.some((event) => event.type === 'text' && event.text.includes(text));
  return { home, folder, fake, agents, events, stop, run, hasSaid };
}
