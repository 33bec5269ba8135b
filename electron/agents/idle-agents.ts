import type { AgentLimits } from './limits.ts';
import type { RunningAgent } from './running-agent.ts';

interface Idle {
  agent: RunningAgent;
  /** Its set-up and session. It serves no turn that would have been started differently. */
  fitsOnly: string;
  expiry: NodeJS.Timeout;
}

/** Agents that stay for a few minutes after their turn, so that a reply does not wait for one to start. */
export interface IdleAgents {
  keep(conversation: string, fitsOnly: string, agent: RunningAgent): void;
  /** The conversation's agent, if it fits. If it does not, it is ended first, since it holds the session open. */
  take(conversation: string, fits: string): Promise<RunningAgent | undefined>;
  endAll(): Promise<void>;
}

export function createIdleAgents({ idleMs, idleAgents }: AgentLimits): IdleAgents {
  const idle = new Map<string, Idle>();
  const leaving = new Map<string, Promise<void>>();

  function remove(conversation: string): Idle | undefined {
    const found = idle.get(conversation);
    clearTimeout(found?.expiry);
    idle.delete(conversation);
    return found;
  }

  function end(conversation: string): void {
    const ended = remove(conversation)?.agent.end({ gently: true });
    if (ended)
      leaving.set(
        conversation,
        ended.finally(() => leaving.delete(conversation)),
      );
  }

  return {
    keep(conversation, fitsOnly, agent) {
      end(conversation);
      idle.set(conversation, { agent, fitsOnly, expiry: setTimeout(end, idleMs, conversation).unref() });
      for (const oldest of [...idle.keys()].slice(0, -idleAgents)) end(oldest);
    },
    async take(conversation, fits) {
      const found = idle.get(conversation);
      if (found?.fitsOnly === fits && found.agent.isReusable()) return remove(conversation)?.agent;
      end(conversation);
      await leaving.get(conversation);
      return undefined;
    },
    async endAll() {
      for (const conversation of [...idle.keys()]) end(conversation);
      await Promise.all(leaving.values());
    },
  };
}
