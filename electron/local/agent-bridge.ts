import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { noop, pick } from 'es-toolkit';
import type { ConversationEvent } from '#shared/conversation/events.ts';
import { messageOf } from '#shared/result.ts';
import {
  type AgentMessage,
  type AgentSetup,
  type AgentTurn,
  failed,
  type JournalledRequest,
  type Permission,
  SETUP_KEYS,
  type Steer,
  type TurnOutcome,
} from '../agents/turn.ts';
import type { UtilityProcess } from '../services.ts';
import { openChannel, type Port } from './channel.ts';
import type { AgentService } from './irene/agent-service.ts';

// Carries an `AgentService` from the main process, where agents run, to the local servers' process.

interface HostSide {
  chooseAgent(previous?: string): Promise<string>;
  runTurn(id: string, turn: AgentSetup & Pick<AgentTurn, 'prompt' | 'resume'>): Promise<TurnOutcome>;
  stop(id: string): void;
  steer(id: string, message: AgentMessage): Promise<boolean>;
}

interface ServerSide {
  onEvent(id: string, event: ConversationEvent): void;
  onSession(id: string, session: string): void;
  ask(id: string, request: JournalledRequest): Promise<Permission>;
}

/** In the main process. The turns that a server asked for end with its process. */
export function serveAgentsTo(utility: UtilityProcess, agents: AgentService): UtilityProcess {
  const turns = new Map<string, { stop: AbortController; steer?: Steer }>();
  const server = openChannel<ServerSide, HostSide>(utility, 'agents', {
    chooseAgent: agents.chooseAgent,
    stop: (id) => turns.get(id)?.stop.abort(),
    steer: async (id, message) => (await turns.get(id)?.steer?.(message)) ?? false,
    runTurn(id, turn) {
      const stop = new AbortController();
      turns.set(id, { stop });
      const running = agents.runTurn({
        ...turn,
        signal: stop.signal,
        onEvent: (event) => void server.onEvent.asEvent(id, event).catch(noop),
        onSession: (session) => void server.onSession.asEvent(id, session).catch(noop),
        onSteerable: (steer) => turns.set(id, { stop, steer }),
        ask: (request) => server.ask(id, request),
      });
      return running.finally(() => turns.delete(id));
    },
  });
  utility.once('exit', () => {
    for (const { stop } of turns.values()) stop.abort();
    server.$close();
  });
  return utility;
}

/** In the local servers' process. */
export function remoteAgents(port: Port): AgentService {
  const turns = new Map<string, { turn: AgentTurn; fault?: unknown }>();

  /** As in the host, a listener that throws fails its turn. */
  function tell(id: string, listen: (turn: AgentTurn) => void): void {
    const running = turns.get(id);
    if (!running || running.fault) return;
    try {
      listen(running.turn);
    } catch (thrown) {
      running.fault = thrown;
      void host.stop(id);
    }
  }

  const host = openChannel<HostSide, ServerSide>(port, 'agents', {
    onEvent: (id, event) => tell(id, (turn) => turn.onEvent(event)),
    onSession: (id, session) => tell(id, (turn) => turn.onSession?.(session)),
    async ask(id, request) {
      const turn = turns.get(id)?.turn;
      return (await turn?.ask?.(request, turn.signal)) ?? { allow: false, reason: 'Nobody can be asked.' };
    },
  });

  return {
    chooseAgent: (previous) => host.chooseAgent(previous),
    async runTurn(turn) {
      const id = randomUUID();
      turns.set(id, { turn });
      const running = host.runTurn(id, pick(turn, [...SETUP_KEYS, 'prompt', 'resume']));
      const stopListener = addAbortListener(turn.signal, () => void host.stop(id));
      turn.onSteerable?.((message) => host.steer(id, message));
      const outcome = await running;
      const { fault } = turns.get(id) ?? {};
      turns.delete(id);
      stopListener[Symbol.dispose]();
      return fault ? { ...outcome, ...failed('agent', messageOf(fault)) } : outcome;
    },
  };
}
