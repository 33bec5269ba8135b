import { HTTPException } from 'hono/http-exception';
import type { TurnRequest } from '#shared/irene/wire.ts';
import { messageOf } from '#shared/result.ts';
import { unlessAborted } from '#shared/unless-aborted.ts';
import { outcomeOfThrow, type TurnOutcome } from '../../agents/turn.ts';
import type { AgentService } from './agent-service.ts';
import { createConversations } from './converse.ts';
import { createGate, type GateOptions } from './gate.ts';
import { createLiveTurn, type LiveTurn } from './live-turn.ts';
import type { Permissions } from './permissions.ts';
import type { Sessions, StoredSession } from './sessions.ts';
import type { Transcripts } from './transcripts.ts';

const MAX_NAME_CHARACTERS = 60;

export interface Stores {
  sessions: Sessions;
  transcripts: Transcripts;
  permissions: Permissions;
}

export interface RunningTurn {
  live: LiveTurn;
  ended: Promise<TurnOutcome>;
}

export interface Turns {
  /** The turn emits nothing until the caller has had the chance to listen. */
  start(session: StoredSession, request: TurnRequest, onParked?: GateOptions['onParked']): RunningTurn;
  running(sessionId: string): RunningTurn | undefined;
  compact(sessionId: string): Promise<string | undefined>;
  /** `wasLive` says whether this call is what stopped it. */
  stop(sessionId: string): { wasLive: boolean; idle: Promise<unknown> };
  stopAll(): Promise<void>;
}

function nameFor(message: string): string {
  return [...(/\S.{0,200}/.exec(message)?.[0] ?? '')].slice(0, MAX_NAME_CHARACTERS).join('').trim();
}

/** Closes the turns that a crash cut off. The agent host has ended their agents. */
function closeUnfinished({ sessions, transcripts }: Stores): void {
  for (const { id } of sessions.listUnfinished()) {
    transcripts.add(id, 'cancelled', { termination_reason: 'interrupted' });
    sessions.update(id, { inTurn: 0 });
  }
}

export function createTurns(stores: Stores, agents: AgentService): Turns {
  const { sessions, transcripts, permissions } = stores;
  const conversations = createConversations(sessions, agents.runTurn);
  closeUnfinished(stores);
  const busy = new Map<string, { stop: AbortController; ended: Promise<unknown> }>();
  const running = new Map<string, RunningTurn>();

  function assertIdle(id: string): void {
    if (busy.has(id)) throw new HTTPException(409, { message: 'This session is busy. Nudge it, stop it, or wait.' });
  }

  function occupy<Value>(id: string, stop: AbortController, work: () => Promise<Value>): Promise<Value> {
    const ended = Promise.resolve()
      .then(work)
      .finally(() => {
        busy.delete(id);
        running.delete(id);
      });
    busy.set(id, { stop, ended });
    return ended;
  }

  function finish(live: LiveTurn, outcome: TurnOutcome): void {
    const { usage = {} } = outcome;
    if (outcome.status === 'failed') live.emit('error', { message: outcome.error });
    if (outcome.status === 'stopped') live.emit('cancelled', {});
    else live.emit('done', { termination_reason: outcome.status === 'done' ? 'completed' : 'error', usage });
    sessions.update(live.sessionId, { inTurn: 0 });
  }

  async function carryOut(session: StoredSession, gate: GateOptions): Promise<TurnOutcome> {
    const { live, request } = gate;
    const { signal } = live.stop;
    const outcome = await unlessAborted(agents.chooseAgent(session.agent), signal)
      .then((agent) => conversations.converse(live, agent, request.message, createGate(gate)))
      .catch((thrown) => outcomeOfThrow(thrown, signal));
    try {
      finish(live, outcome);
    } catch (thrown) {
      live.emit('error', { message: `The turn could not be saved: ${messageOf(thrown)}` });
    }
    return outcome;
  }

  function stop(id: string): ReturnType<Turns['stop']> {
    const work = busy.get(id);
    const wasLive = work?.stop.signal.aborted === false;
    work?.stop.abort();
    running.get(id)?.live.pauses.clear();
    return { wasLive, idle: Promise.allSettled([work?.ended]) };
  }

  return {
    stop,
    running: (id) => running.get(id),
    start(session, request, onParked) {
      const { id, name } = session;
      assertIdle(id);
      sessions.update(id, { inTurn: 1, name: name || nameFor(request.message) });
      transcripts.add(id, 'user', { text: request.message });
      const live = createLiveTurn(id, new AbortController(), transcripts);
      const turn = {
        live,
        ended: occupy(id, live.stop, () => carryOut(session, { live, request, permissions, onParked })),
      };
      running.set(id, turn);
      return turn;
    },
    compact(id) {
      assertIdle(id);
      const stopper = new AbortController();
      return occupy(id, stopper, () => conversations.compact(id, stopper.signal));
    },
    stopAll: async () => void (await Promise.all([...busy.keys()].map((id) => stop(id).idle))),
  };
}
