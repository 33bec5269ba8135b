import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { openAgents } from '../../agents/agents.ts';
import type { AgentRunner } from './converse.ts';

const LOOK_AGAIN_AFTER_MS = 60_000;

/** Picks the session's last agent, else the first that is installed and signed in, else the built-in one. */
export function installedAgents(cacheFile: string, env: NodeJS.ProcessEnv): AgentRunner {
  const { findUsable, refresh, runTurn } = openAgents({ cacheFile, env });
  let lookedAt = performance.now();
  return {
    runTurn,
    async chooseAgent(previous) {
      const agent = await findUsable(previous);
      // An agent that is installed or signed in later then answers without a restart.
      if (!agent && performance.now() - lookedAt > LOOK_AGAIN_AFTER_MS) {
        lookedAt = performance.now();
        void refresh();
      }
      return agent ?? BUILT_IN_AGENT.id;
    },
  };
}
