import { asPayload, choicesIn, countIn, imagesIn, type Payload, pausesIn, textIn, valueIn } from './guesses.ts';
import { type EventType, type Frame, NO_ACTIVE_RUN, type Role, type Transcript, timeSchema } from './wire.ts';

export type UserStep = { kind: 'user'; text: string; at?: number };
export type ProseStep = { kind: 'assistant' | 'reasoning'; text: string; member: string };
export type CallStep = {
  kind: 'call';
  id: string;
  name: string;
  member: string;
  args: unknown;
  view: unknown;
  images: string[];
};
export type ResultStep = {
  kind: 'result';
  id: string;
  name: string;
  result: unknown;
  failed: boolean;
  images: string[];
};
export type PauseStep = {
  kind: 'pause';
  id: string;
  name: string;
  args: unknown;
  question: string;
  choices: string[];
  /** False for the transcript's record of a gate, which says nothing about now. */
  waiting: boolean;
};
export type ResumeStep = { kind: 'resume'; id: string; decision: string; remark: string };
export type EndStep = { kind: 'end'; reason: string; input?: number; output?: number };
/** What no transcript keeps. `prompt` is the message that the user may want to send again. */
export type NoteStep = {
  kind: 'note';
  topic: 'error' | 'partial_error' | 'needs_connect' | 'unsent';
  text: string;
  kit?: string;
  prompt?: string;
};

/** A stream event or a transcript record, in the one form that the reducer takes. */
export type Step = UserStep | ProseStep | CallStep | ResultStep | PauseStep | ResumeStep | EndStep | NoteStep;

type Reader = (payload: Payload) => Step | undefined;

function prose(kind: ProseStep['kind']): Reader {
  return (payload) => ({ kind, text: textIn(payload, 'text'), member: textIn(payload, 'member') });
}

function about(payload: Payload): { id: string; name: string } {
  return { id: textIn(payload, 'callId'), name: textIn(payload, 'tool') };
}

const call: Reader = (payload) => ({
  kind: 'call',
  ...about(payload),
  member: textIn(payload, 'member'),
  args: valueIn(payload, 'args'),
  view: payload.view,
  images: imagesIn(payload),
});

const result: Reader = (payload) => ({
  kind: 'result',
  ...about(payload),
  result: valueIn(payload, 'result'),
  failed: Boolean(payload.is_error || payload.error) || asPayload(payload.result).ok === false,
  images: imagesIn(payload),
});

function pause(payload: Payload, waiting: boolean): PauseStep {
  const args = valueIn(payload, 'args');
  const question = textIn(payload, 'question') || textIn({ question: asPayload(args).question }, 'question');
  return { kind: 'pause', ...about(payload), args, question, choices: choicesIn(payload), waiting };
}

const resume: Reader = (payload) => {
  const answer = asPayload(payload.payload).answer ?? payload.payload ?? '';
  const remark = textIn(payload, 'remark') || (typeof answer === 'string' ? answer : JSON.stringify(answer));
  return { kind: 'resume', id: textIn(payload, 'callId'), decision: textIn(payload, 'decision'), remark };
};

function end(payload: Payload, reason: string): EndStep {
  const usage = asPayload(payload.usage);
  return { kind: 'end', reason, input: countIn(usage, 'inputTokens'), output: countIn(usage, 'outputTokens') };
}

const done: Reader = (payload) =>
  payload.reattach === NO_ACTIVE_RUN ? undefined : end(payload, textIn(payload, 'ending') || 'completed');
const cancelled: Reader = (payload) => end(payload, 'cancelled');

function note(topic: NoteStep['topic']): Reader {
  return (payload) => ({
    kind: 'note',
    topic,
    text: textIn(payload, 'problem') || textIn(asPayload(payload.error), 'problem'),
    kit: textIn(payload, 'kit'),
  });
}

const EVENTS: Record<EventType, Reader> = {
  session: () => undefined,
  content: prose('assistant'),
  reasoning: prose('reasoning'),
  tool_call_started: call,
  tool_call_completed: result,
  paused: (payload) => pause(payload, true),
  resumed: resume,
  needs_connect: note('needs_connect'),
  done,
  error: note('error'),
  partial_error: note('partial_error'),
  cancelled,
};

const RECORDS: Record<Role, Reader> = {
  user: (payload) => ({ kind: 'user', text: textIn(payload, 'text'), at: timeSchema.parse(payload.ts) }),
  assistant: prose('assistant'),
  reasoning: prose('reasoning'),
  tool: call,
  tool_result: result,
  pause: (payload) => pause(payload, false),
  resume,
  done,
  cancelled,
};

function read(readers: Record<string, Reader>, name: unknown, payload: Payload): Step | undefined {
  return typeof name === 'string' && Object.hasOwn(readers, name) ? readers[name]?.(payload) : undefined;
}

/** Nothing for an event that adds nothing to the conversation, or that this client does not know. */
export function stepOfFrame({ type, data }: Frame): Step | undefined {
  return read(EVENTS, type, data);
}

export function stepsOfTranscript({ messages, pause_state }: Transcript): Step[] {
  const recorded = messages.map(asPayload).flatMap((record) => read(RECORDS, record.role, record) ?? []);
  return [...recorded, ...pausesIn(pause_state).map((payload) => pause(payload, true))];
}
