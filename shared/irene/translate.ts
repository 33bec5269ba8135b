import { isPlainObject } from 'es-toolkit';
import type { ConversationEvent, Decision, EventOf, ToolCall } from '../conversation/events.ts';
import { asPayload, choicesIn, countIn, imagesIn, type Payload, pausesIn, textIn, valueIn } from './guesses.ts';
import { type EventType, type Frame, NO_ACTIVE_RUN, type Role, type Transcript, timeSchema } from './wire.ts';

// Irene's stream and transcript, as conversation events. Nothing past this file knows their shapes.

export const IRENE_DECISIONS: Decision[] = ['allow', 'deny', 'answer', 'allow_for_session', 'allow_everywhere'];

const NOTICE_LEVELS = { error: 'error', partial_error: 'warning', needs_connect: 'info', unsent: 'error' } as const;
export type NoticeCode = keyof typeof NOTICE_LEVELS;

export function ireneNotice(code: NoticeCode, given: string, kit = ''): EventOf<'notice'> {
  const notice = { type: 'notice', level: NOTICE_LEVELS[code], code } as const;
  if (code !== 'needs_connect') return { ...notice, text: given || 'Something went wrong on the agent’s side.' };
  return { ...notice, text: given || `The agent needs your ${kit || 'other'} account to go on.`, account: kit };
}

/** Arguments that are not an object are still shown, under one name. */
export function inputOf(args: unknown): ToolCall['input'] | undefined {
  return args === undefined || isPlainObject(args) ? args : { arguments: args };
}

type Reader = (payload: Payload) => ConversationEvent | undefined;

function prose(type: 'text' | 'reasoning'): Reader {
  return (payload) => ({ type, text: textIn(payload, 'text'), author: textIn(payload, 'member') });
}

const toolCall: Reader = (payload) => ({
  type: 'toolCall',
  id: textIn(payload, 'callId'),
  name: textIn(payload, 'tool'),
  author: textIn(payload, 'member'),
  input: inputOf(valueIn(payload, 'args')) ?? {},
  preview: payload.view,
  images: imagesIn(payload),
});

const toolResult: Reader = (payload) => ({
  type: 'toolResult',
  id: textIn(payload, 'callId'),
  name: textIn(payload, 'tool'),
  output: valueIn(payload, 'result'),
  failed: Boolean(payload.is_error || payload.error) || asPayload(payload.result).ok === false,
  images: imagesIn(payload),
});

function approval(payload: Payload, waiting: boolean): EventOf<'approval'> {
  const input = inputOf(valueIn(payload, 'args'));
  return {
    type: 'approval',
    id: textIn(payload, 'callId'),
    tool: textIn(payload, 'tool'),
    input,
    question: textIn(payload, 'question') || textIn({ question: input?.question }, 'question'),
    choices: choicesIn(payload),
    offers: IRENE_DECISIONS,
    waiting,
  };
}

const decision: Reader = (payload) => {
  const answer = asPayload(payload.payload).answer ?? payload.payload ?? '';
  const remark = textIn(payload, 'remark') || (typeof answer === 'string' ? answer : JSON.stringify(answer));
  return { type: 'decision', id: textIn(payload, 'callId'), decision: textIn(payload, 'decision'), remark };
};

function end(payload: Payload, reason: string): EventOf<'end'> {
  const usage = asPayload(payload.usage);
  return {
    type: 'end',
    reason,
    inputTokens: countIn(usage, 'inputTokens'),
    outputTokens: countIn(usage, 'outputTokens'),
  };
}

const done: Reader = (payload) =>
  payload.reattach === NO_ACTIVE_RUN ? undefined : end(payload, textIn(payload, 'ending') || 'completed');
const cancelled: Reader = (payload) => end(payload, 'cancelled');

function notice(code: NoticeCode): Reader {
  return (payload) =>
    ireneNotice(
      code,
      textIn(payload, 'problem') || textIn(asPayload(payload.error), 'problem'),
      textIn(payload, 'kit'),
    );
}

const FRAMES: Record<EventType, Reader> = {
  session: () => undefined,
  content: prose('text'),
  reasoning: prose('reasoning'),
  tool_call_started: toolCall,
  tool_call_completed: toolResult,
  paused: (payload) => approval(payload, true),
  resumed: decision,
  needs_connect: notice('needs_connect'),
  done,
  error: notice('error'),
  partial_error: notice('partial_error'),
  cancelled,
};

const RECORDS: Record<Role, Reader> = {
  user: (payload) => ({ type: 'user', text: textIn(payload, 'text'), at: timeSchema.parse(payload.ts) }),
  assistant: prose('text'),
  reasoning: prose('reasoning'),
  tool: toolCall,
  tool_result: toolResult,
  pause: (payload) => approval(payload, false),
  resume: decision,
  done,
  cancelled,
};

function read(readers: Record<string, Reader>, name: unknown, payload: Payload): ConversationEvent | undefined {
  return typeof name === 'string' && Object.hasOwn(readers, name) ? readers[name]?.(payload) : undefined;
}

/** Nothing for a frame that adds nothing to the conversation, or that this client does not know. */
export function eventOfFrame({ type, data }: Frame): ConversationEvent | undefined {
  return read(FRAMES, type, data);
}

export function eventsOfTranscript({ messages, pause_state }: Transcript): ConversationEvent[] {
  const recorded = messages.map(asPayload).flatMap((record) => read(RECORDS, record.role, record) ?? []);
  return [...recorded, ...pausesIn(pause_state).map((payload) => approval(payload, true))];
}
