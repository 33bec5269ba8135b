import {
  type ConversationEvent,
  type Denial,
  detailOf,
  type EventOf,
  type PlanEntry,
  type ToolCall,
} from '#shared/conversation/events.ts';
import type { AgentTurn, Ending, TurnOutcome, Usage } from './turn.ts';

const MAX_ANSWER_CHARACTERS = 4 * 2 ** 20;
const MAX_DENIALS = 50;
const MAX_REMEMBERED_CALLS = 1000;

/** What a driver says about a turn, in words common to all agents. */
export interface TurnReport {
  session(id: string): void;
  /** Begins a message, which is the answer unless another follows. */
  say(text: string): void;
  /** Adds to the message, or begins one after a tool call. */
  sayMore(text: string): void;
  think(text: string): void;
  toolCall(call: ToolCall): void;
  /** For what becomes known of a call after it began. */
  toolUpdate(change: Partial<ToolCall> & { id: string }): void;
  toolResult(id: string, output: string, failed: boolean, more?: Pick<EventOf<'toolResult'>, 'diffs' | 'images'>): void;
  plan(entries: PlanEntry[]): void;
  /** Something that the user should know, and that does not end the turn. */
  notice(text: string): void;
  /** Takes the id of an earlier call. Saying it twice is harmless. */
  deny(id: string): void;
  /** The same for a call that may not have been reported. */
  denyCall(call: ToolCall): void;
  /** For a denial that comes with no call. */
  noteDenial(denial: Denial): void;
  countTokens(usage: Usage): void;
  /** Replaces the last message as the answer, for an agent that names its answer itself. */
  setAnswer(answer: string): void;
  /** The model has been asked again, so what it said before is not its answer. */
  expectAnswer(): void;
}

export interface TrackedReport extends TurnReport {
  /** The agent has said or done something. */
  readonly hasBegun: boolean;
  /** The last thing that it did was to say something. */
  readonly hasAnswered: boolean;
  outcome(ending: Ending): TurnOutcome;
}

/** Passes events on and keeps only what the outcome needs, however much the agent prints. */
export function trackTurn(onEvent: AgentTurn['onEvent'], onSession?: AgentTurn['onSession']): TrackedReport {
  const deniable = new Map<string, Denial>();
  const denied = new Set<string>();
  const denials: Denial[] = [];
  let answer = '';
  let isMidMessage = false;
  let hasBegun = false;
  let isAnswerDue = false;
  let sessionId: string | undefined;
  let usage: Usage | undefined;

  function emit(event: ConversationEvent): void {
    hasBegun = true;
    if (event.type === 'text') isAnswerDue = false;
    onEvent(event);
  }

  function say(text: string): void {
    if (!text) return;
    emit({ type: 'text', text: isMidMessage ? `\n\n${text}` : text });
    answer = text;
    isMidMessage = true;
  }

  function noteDenial(denial: Denial, callId?: string): void {
    if (denials.length < MAX_DENIALS) denials.push(denial);
    emit({ type: 'denial', ...denial, callId });
  }

  return {
    say,
    noteDenial,
    session(id) {
      if (id !== sessionId) onSession?.(id);
      sessionId = id;
    },
    sayMore(text) {
      if (!isMidMessage) return say(text);
      emit({ type: 'text', text });
      answer += text;
      if (answer.length > MAX_ANSWER_CHARACTERS) answer = `…${answer.slice(-MAX_ANSWER_CHARACTERS / 2)}`;
    },
    think: (text) => emit({ type: 'reasoning', text }),
    toolCall(call) {
      isMidMessage = false;
      if (!denied.has(call.id)) deniable.set(call.id, { tool: call.name, detail: detailOf(call.input) });
      const [oldest = ''] = deniable.keys();
      if (deniable.size > MAX_REMEMBERED_CALLS) deniable.delete(oldest);
      emit({ type: 'toolCall', ...call });
    },
    toolUpdate(change) {
      const known = deniable.get(change.id);
      if (known && change.input) deniable.set(change.id, { ...known, detail: detailOf(change.input) });
      emit({ type: 'toolUpdate', ...change });
    },
    toolResult: (id, output, failed, more) => emit({ type: 'toolResult', id, output, failed, ...more }),
    plan: (entries) => emit({ type: 'plan', entries }),
    notice: (text) => onEvent({ type: 'notice', level: 'warning', text }),
    deny(id) {
      const denial = deniable.get(id);
      deniable.delete(id);
      if (denial) noteDenial(denial, id);
    },
    denyCall({ id, name, input }) {
      deniable.delete(id);
      denied.add(id);
      noteDenial({ tool: name, detail: detailOf(input) }, id);
    },
    countTokens({ input, output, cost }) {
      usage = { ...usage, input: input + (usage?.input ?? 0), output: output + (usage?.output ?? 0) };
      if (cost) usage.cost = cost + (usage.cost ?? 0);
    },
    setAnswer(text) {
      if (!text.trim()) return;
      if (isMidMessage) answer = text;
      else say(text);
    },
    expectAnswer() {
      isAnswerDue = true;
    },
    get hasBegun() {
      return hasBegun;
    },
    get hasAnswered() {
      return isMidMessage && !isAnswerDue && answer.trim() !== '';
    },
    outcome: (ending) => ({ ...ending, answer, denials, sessionId, usage }),
  };
}
