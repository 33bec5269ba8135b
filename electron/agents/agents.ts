import { createStore, type StoreApi } from 'zustand/vanilla';
import type { AgentsState } from '#shared/agents/agent.ts';
import type { AgentLimits } from './limits.ts';
import { failed, type RunTurn } from './turn.ts';

export interface Agents extends Pick<StoreApi<AgentsState>, 'getState' | 'subscribe'> {
  /** Looks for the agents. Nothing is spawned until this is first called. Never rejects. */
  refresh(): Promise<void>;
  /** Waits for discovery where it has to. */
  runTurn: RunTurn;
}

export interface AgentsOptions {
  /** Holds what was found last time. */
  cacheFile: string;
  env: NodeJS.ProcessEnv;
  limits?: Partial<AgentLimits>;
}

export function openAgents(_options: AgentsOptions): Agents {
  const { getState, setState, subscribe } = createStore<AgentsState>(() => ({ agents: [], settled: false }));
  return {
    getState,
    subscribe,
    refresh: async () => setState({ settled: true }),
    runTurn: async () => ({ ...failed('missing', 'No agent was found.'), answer: '', denials: [] }),
  };
}
