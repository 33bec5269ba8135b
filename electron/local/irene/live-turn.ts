import type { Payload } from '#shared/irene/guesses.ts';
import type { EventType, Frame, ResumeRequest, Role } from '#shared/irene/wire.ts';
import type { Steer } from '../../agents/turn.ts';
import type { Transcripts } from './transcripts.ts';

/** The events that are also kept in the transcript. */
export const ROLES: Partial<Record<EventType, Role>> = {
  content: 'assistant',
  reasoning: 'reasoning',
  tool_call_started: 'tool',
  tool_call_completed: 'tool_result',
  paused: 'pause',
  resumed: 'resume',
  done: 'done',
  cancelled: 'cancelled',
};

export interface Pause {
  /** The data of its `paused` event. */
  state: Payload & { name: string };
  decide(request: ResumeRequest): void;
}

/** A running turn. It belongs to the server: listeners come and go. */
export interface LiveTurn {
  sessionId: string;
  stop: AbortController;
  /** By tool call id. */
  pauses: Map<string, Pause>;
  /** Said by the user, and not yet given to the agent. */
  nudges: string[];
  steer?: Steer;
  listeners: Set<(frame: Frame) => void>;
  /** Stores the event, then sends it. */
  emit(type: EventType, data: Payload): void;
}

export function createLiveTurn(sessionId: string, stop: AbortController, transcripts: Transcripts): LiveTurn {
  const listeners: LiveTurn['listeners'] = new Set();
  return {
    sessionId,
    stop,
    listeners,
    pauses: new Map(),
    nudges: [],
    emit(type, data) {
      const role = ROLES[type];
      if (role) transcripts.add(sessionId, role, data);
      for (const listener of listeners) listener({ type, data });
    },
  };
}
