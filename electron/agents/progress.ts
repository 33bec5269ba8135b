import { type AgentEvent, type Denial, detailOf, type ToolCall } from '#shared/agents/events.ts';
import type { Ending, TurnOutcome, Usage } from './turn.ts';

const MAX_ANSWER_CHARACTERS = 4 * 2 ** 20;
const MAX_DENIALS = 50;
const MAX_REMEMBERED_CALLS = 1000;

/** What an adapter says about a turn, in words common to all agents. */
export interface Progress {
  session(id: string): void;
  /** Begins a message, which is the answer unless another follows. */
  say(text: string): void;
  /** Adds to the message, or begins one after a tool call. */
  sayMore(text: string): void;
  think(text: string): void;
  toolCall(call: ToolCall): void;
  toolResult(id: string, output: string, isError: boolean): void;
  /** Takes the id of an earlier call. Saying it twice is harmless. */
  deny(id: string): void;
  /** For a denial that comes with no call. */
  noteDenial(denial: Denial): void;
  countTokens(usage: Usage): void;
  /** `answer` replaces the last message. */
  succeed(answer?: string): void;
  fail(error: string): void;
  /** Takes back a success or a failure, if there was one. */
  goOn(): void;
}

export type Verdict = { ok: true } | { ok: false; error: string };

export interface TrackedProgress extends Progress {
  outcome(ending: Ending): TurnOutcome;
}

/** Passes events on and keeps only what the outcome needs, however much the agent prints. */
export function trackProgress(
  emit: (event: AgentEvent) => void,
  onVerdict?: (verdict: Verdict) => void,
  onGoOn?: () => void,
): TrackedProgress {
  const deniable = new Map<string, Denial>();
  const denials: Denial[] = [];
  let answer = '';
  let isMidMessage = false;
  let sessionId: string | undefined;
  let usage: Usage | undefined;

  function say(text: string): void {
    if (text) emit({ type: 'text', text: isMidMessage ? `\n\n${text}` : text });
    answer = text;
    isMidMessage = text !== '';
  }

  function noteDenial(denial: Denial): void {
    if (denials.length < MAX_DENIALS) denials.push(denial);
    emit({ type: 'denial', ...denial });
  }

  return {
    say,
    noteDenial,
    session(id) {
      if (id !== sessionId) emit({ type: 'session', sessionId: id });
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
      deniable.set(call.id, { tool: call.name, detail: detailOf(call.input) });
      const [oldest = ''] = deniable.keys();
      if (deniable.size > MAX_REMEMBERED_CALLS) deniable.delete(oldest);
      emit({ type: 'toolCall', ...call });
    },
    toolResult: (id, output, isError) => emit({ type: 'toolResult', id, output, isError }),
    deny(id) {
      const denial = deniable.get(id);
      deniable.delete(id);
      if (denial) noteDenial(denial);
    },
    countTokens({ input, output }) {
      usage = { input: input + (usage?.input ?? 0), output: output + (usage?.output ?? 0) };
    },
    succeed(finalAnswer) {
      answer = finalAnswer || answer;
      onVerdict?.({ ok: true });
    },
    fail: (error) => onVerdict?.({ ok: false, error }),
    goOn: () => onGoOn?.(),
    outcome: (ending) => ({ ...ending, answer, denials, sessionId, usage }),
  };
}
