import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { openAgents } from '../../agents/agents.ts';
import type { AgentRunner } from './converse.ts';

const LOOK_AGAIN_AFTER_MS = 60_000;

/** Picks the session's last agent, else the first that is installed and signed in, else the built-in one. */
export function installedAgents(cacheFile: string, env: NodeJS.ProcessEnv): AgentRunner {
  const { getState, refresh, runTurn } = openAgents({ cacheFile, env });
  let looking: Promise<void> | undefined;
  let lookedAt = 0;

  const usable = (): string[] =>
    getState().agents.flatMap(({ id, installed, signedIn }) => (installed && signedIn !== false ? [id] : []));

  return {
    runTurn,
    async chooseAgent(previous = '') {
      // Discovery waits for the first use, and is repeated only while an agent is still wanted.
      if (!looking || (usable().length === 0 && performance.now() - lookedAt > LOOK_AGAIN_AFTER_MS)) {
        lookedAt = performance.now();
        looking = refresh();
      }
      await looking;
      return usable().includes(previous) ? previous : (usable()[0] ?? BUILT_IN_AGENT.id);
    },
  };
}
