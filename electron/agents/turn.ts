import type { AccessLevel } from '#shared/agents/agent.ts';
import type { ConversationEvent, Denial, ToolCall } from '#shared/conversation/events.ts';
import { messageOf } from '#shared/result.ts';
import type { ProcessIdentity } from './processes/process-tree.ts';

/** All that is fixed for the life of an agent's process. */
export interface AgentSetup {
  agent: string;
  /** A real path that the caller has already allowed. */
  folder: string;
  model?: string;
  access: AccessLevel;
  /** The user accepts that code kept in this folder may run, where an agent cannot be kept from running it. */
  trusted: boolean;
  /** The user has turned on the folder's own hooks and MCP servers, and their own MCP servers in Claude Code. */
  runsExtensions?: boolean;
  /** Real paths outside the folder that the user lets this folder's commands read. */
  extraPaths?: string[];
  /** The other allowed folders, which stay hidden wherever they lie. */
  otherFolders?: string[];
  /** The folders that the user has made read only. No approval opens one. */
  readOnlyFolders?: string[];
  /** The user lets this agent work here, though it is one that they added and the app cannot vouch for. */
  allowsCustomAgent?: boolean;
  /** Names of variables that the user lets this folder's commands have, though they hold credentials. */
  extraVariables?: string[];
  /** An agent that can do so also asks before the changes that the level allows. */
  asksBeforeChanges?: boolean;
}

export const SETUP_KEYS = [
  'agent',
  'folder',
  'model',
  'access',
  'trusted',
  'runsExtensions',
  'extraPaths',
  'otherFolders',
  'readOnlyFolders',
  'allowsCustomAgent',
  'extraVariables',
  'asksBeforeChanges',
] as const satisfies (keyof AgentSetup)[];

/** A message as a driver takes it. */
export interface AgentMessage {
  text: string;
  /** `data` is Base64. */
  images?: { mimeType: string; data: string }[];
}

export interface AttachedFile {
  name: string;
  mimeType: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** What the user says to an agent. */
export type UserMessage = AgentMessage & { files?: AttachedFile[] };

/** What an allow would give beyond the folder's level. */
export interface Grant {
  /** One host, or `*` where the agent cannot narrow it. */
  host?: string;
  /** Absolute paths outside the folder. */
  write?: string[];
  /** The command runs with no sandbox, so it can do all that the user can. */
  unconfined?: boolean;
}

export interface AgentQuestion {
  question: string;
  choices: string[];
}

/** With neither `grant` nor `questions`, it is for a change that the level allows. */
export interface PermissionRequest {
  /** Exactly what will happen. */
  call: ToolCall;
  grant?: Grant;
  questions?: AgentQuestion[];
}

/** A request as it is put to a person. A decision counts only if it names both `id` and `digest`. */
export type JournalledRequest = PermissionRequest & { id: string; digest: string };

export type Permission =
  /** `answers` has one entry for each question. `isStanding` allows the same again in this conversation. */
  { allow: true; note?: string; answers?: string[]; isStanding?: boolean } | { allow: false; reason: string };

/** Resolves with false when the agent did not take the message into the running turn. */
export type Steer = (message: UserMessage) => Promise<boolean>;

export interface AgentTurn extends AgentSetup, Omit<UserMessage, 'text'> {
  prompt: string;
  /** The `sessionId` of an earlier turn of this agent in this folder. */
  resume?: string;
  signal: AbortSignal;
  /** Names the conversation that the turn belongs to. Its agent is then kept for a few minutes, for the next turn. */
  conversation?: string;
  /** Who asked for it. A standing allow holds only for the asker in whose turn it was given. */
  asker?: string;
  onEvent(event: ConversationEvent): void;
  /** Takes the id that resumes the agent's session. */
  onSession?(id: string): void;
  /** The prompt waits for this, while the agent starts. If it throws, the turn fails. The built-in agent has no process. */
  onSpawn?(identity?: ProcessIdentity): void | Promise<void>;
  /** Called once the agent has the prompt, if it can be steered. */
  onSteerable?(steer: Steer): void;
  /** Called as soon as the outcome is known, which is before the turn's processes are gone. */
  onOutcome?(outcome: TurnOutcome): void;
  /** Without it, every request is denied. `withdrawn` aborts when the agent no longer waits for the answer. */
  ask?(request: JournalledRequest, withdrawn: AbortSignal): Promise<Permission>;
}

export interface Usage {
  input: number;
  output: number;
  /** In US dollars, for this turn alone, where the agent reports it. */
  cost?: number;
}

export type FailureCode =
  /** `trusted` would let this folder run. */
  | 'untrusted'
  /** The session to resume is gone, and nothing ran. */
  | 'noSession'
  | 'signedOut'
  | 'missing'
  | 'invalid'
  /** One of the app's own limits. */
  | 'limit'
  /** The model provider's limit. */
  | 'usageLimit'
  /** The model or its provider would not answer. */
  | 'refusal'
  /** The model's reply stopped at its output limit. */
  | 'cutOff'
  /** The turn ended with nothing said after its last tool call. */
  | 'noAnswer'
  | 'agent';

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

/** Never rejects, and resolves only once nothing that the turn started is left. */
export type RunTurn = (turn: AgentTurn) => Promise<TurnOutcome>;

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
