import type { AccessLevel } from '#shared/agents/agent.ts';
import type { AgentEvent, Denial, ToolCall } from '#shared/agents/events.ts';
import { messageOf } from '#shared/result.ts';
import type { ProcessIdentity } from './process-tree.ts';

/** `input` replaces the call's own, which is how a question is answered. */
export type Approval = { allow: true; input?: ToolCall['input']; note?: string } | { allow: false; reason: string };

export interface Turn {
  agent: string;
  /** A real path that the caller has already allowed. */
  folder: string;
  prompt: string;
  model?: string;
  access: AccessLevel;
  /** The user accepts that code kept in this folder may run, where an agent cannot be kept from running it. */
  trusted: boolean;
  /** The `sessionId` of an earlier turn of this agent in this folder. */
  resume?: string;
  signal: AbortSignal;
  onEvent(event: AgentEvent): void;
  /** Called before the agent is given the prompt, so that the identity is on disk first. If it throws, the turn fails. */
  onSpawn?(identity: ProcessIdentity): void;
  /** Claude Code and the built-in agent then ask before they change anything. */
  approve?(call: ToolCall): Promise<Approval>;
  /** Hands over what the user has said since the turn began. Claude Code takes it with each approval. */
  takeNudges?(): string[];
}

export interface Usage {
  input: number;
  output: number;
}

/** `untrusted`: `trusted` would let this folder run. `noSession`: the session to resume is gone, and nothing ran. */
export type FailureCode = 'untrusted' | 'noSession' | 'signedOut' | 'missing' | 'invalid' | 'limit' | 'agent';

export type Ending =
  | { status: 'done' | 'stopped' }
  /** `error` names the cause and, where there is one, the command that mends it. */
  | { status: 'failed'; code: FailureCode; error: string };

export type TurnOutcome = Ending & {
  /** The final answer, or the last thing said by a turn that did not finish. Denials are not in it. */
  answer: string;
  denials: Denial[];
  sessionId?: string;
  usage?: Usage;
};

/** Never rejects, and resolves only once no process of the turn is left. */
export type RunTurn = (turn: Turn) => Promise<TurnOutcome>;

export function failed(code: FailureCode, error: string): Ending {
  return { status: 'failed', code, error };
}

/** The outcome of a turn that never began. */
export function refused(code: FailureCode, error: string): TurnOutcome {
  return { ...failed(code, error), answer: '', denials: [] };
}

export function outcomeOfThrow(thrown: unknown, signal: AbortSignal): TurnOutcome {
  return signal.aborted ? { status: 'stopped', answer: '', denials: [] } : refused('agent', messageOf(thrown));
}
