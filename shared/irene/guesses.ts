import { z } from 'zod';

// Everything that the contract leaves out is guessed here, and nowhere else. docs/irene.md lists the guesses.

export const payloadSchema = z.record(z.string(), z.unknown());
export type Payload = z.infer<typeof payloadSchema>;

/** The names that a fact may have in an event, a record or an answer. The local server writes the first. */
const NAMES = {
  text: ['text', 'content', 'delta'],
  member: ['member'],
  callId: ['tool_call_id', 'id'],
  tool: ['name', 'tool', 'tool_name'],
  args: ['args', 'arguments', 'tool_args', 'input'],
  result: ['result', 'output', 'error'],
  question: ['question', 'prompt', 'message'],
  decision: ['decision'],
  remark: ['note', 'reason'],
  ending: ['termination_reason'],
  problem: ['message', 'error', 'detail', 'text'],
  kit: ['kit', 'toolkit', 'app'],
  sessionId: ['session_id', 'id'],
  inputTokens: ['input', 'input_tokens'],
  outputTokens: ['output', 'output_tokens'],
  usedTokens: ['used', 'used_tokens', 'tokens', 'context_tokens'],
  tokenLimit: ['limit', 'max_tokens', 'max', 'context_window', 'window'],
  personalKey: ['key', 'api_key'],
  signInToken: ['token', 'access_token', 'session_token'],
  url: ['url', 'redirect_url', 'src'],
} as const;
type Fact = keyof typeof NAMES;

export function valueIn(payload: Payload, fact: Fact): unknown {
  return NAMES[fact].map((name) => payload[name]).find((value) => value !== undefined && value !== null);
}

export function textIn(payload: Payload, fact: Fact): string {
  return NAMES[fact].map((name) => payload[name]).find((value) => typeof value === 'string') ?? '';
}

export function countIn(payload: Payload, fact: Fact): number | undefined {
  return NAMES[fact].map((name) => payload[name]).find((value) => typeof value === 'number');
}

export function asPayload(value: unknown): Payload {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Payload) : {};
}

function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Each image as a `data:` address, a web address, or a path in the session's workspace. */
export function imagesIn(payload: Payload): string[] {
  return [...listIn(payload.images), ...listIn(asPayload(payload.result).images)]
    .map((image) => {
      if (typeof image === 'string') return image;
      const { path, data, mime_type = 'image/png' } = asPayload(image);
      if (typeof data === 'string' && typeof mime_type === 'string') return `data:${mime_type};base64,${data}`;
      return typeof path === 'string' ? path : textIn(asPayload(image), 'url');
    })
    .filter(Boolean);
}

/** The ready-made answers to a pause that asks a question. */
export function choicesIn(payload: Payload): string[] {
  return listIn(payload.options ?? asPayload(valueIn(payload, 'args')).options)
    .map((option) => (typeof option === 'string' ? option : asPayload(option).label))
    .filter((option) => typeof option === 'string');
}

/** `pause_state` is taken to be the payload of a `paused` event, or a list of them. */
export function pausesIn(pauseState: unknown): Payload[] {
  return [pauseState]
    .flat()
    .map(asPayload)
    .filter((pause) => textIn(pause, 'callId'));
}

export function answerPayload(answer: string): Payload {
  return { answer };
}

export const newSessionSchema = payloadSchema.transform((body) => textIn(body, 'sessionId')).pipe(z.string().min(1));

export const contextSchema = payloadSchema.transform((body) => ({
  used: countIn(body, 'usedTokens'),
  limit: countIn(body, 'tokenLimit'),
}));
export type ContextUse = z.infer<typeof contextSchema>;

export const connectSchema = payloadSchema
  .transform((body) => textIn(body, 'url'))
  .pipe(z.url({ protocol: /^https?$/ }));

export const signIn = {
  startBody: (email: string): Payload => ({ email }),
  verifyBody: (email: string, code: string): Payload => ({ email, code }),
  /** Verifying gives either the personal key itself, or a token with which to mint one. */
  answerSchema: payloadSchema.transform((body) => ({
    key: textIn(body, 'personalKey'),
    token: textIn(body, 'signInToken'),
  })),
  mintPath: '/me/key',
  mintHeaders: (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` }),
};
