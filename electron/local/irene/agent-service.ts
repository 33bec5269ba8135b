import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import type { AgentHost } from '../../agents/host.ts';
import type { RunTurn } from '../../agents/turn.ts';

const LOOK_AGAIN_AFTER_MS = 60_000;
const WAITING = 'As many agents are at work as this computer allows. This turn starts when one has finished.';

/** All that the local Irene server asks of the agent host. */
export interface AgentService {
  /** The session's last agent, else the first that is installed and signed in, else the built-in one. */
  chooseAgent(previous?: string): Promise<string>;
  /** Waits for a place among the errands. */
  runTurn: RunTurn;
}

export function agentServiceOf({ findUsable, refresh, runTurn, queue }: AgentHost): AgentService {
  let lookedAt = performance.now();
  return {
    async chooseAgent(previous) {
      const agent = await findUsable(previous);
      // An agent that is installed or signed in later then answers without a restart.
      if (!agent && performance.now() - lookedAt > LOOK_AGAIN_AFTER_MS) {
        lookedAt = performance.now();
        void refresh();
      }
      return agent ?? BUILT_IN_AGENT.id;
    },
    async runTurn(turn) {
      const onWait = (): void => turn.onEvent({ type: 'notice', level: 'info', text: WAITING });
      const release = await queue.enter(turn.folder, turn.signal, onWait);
      return release ? runTurn(turn).finally(release) : { status: 'stopped', answer: '', denials: [] };
    },
  };
}
