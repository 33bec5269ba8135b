import type { Context } from 'hono';
import type { z } from 'zod';
import { messageOf } from '#shared/result.ts';

const STATUS = {
  invalid: 400,
  unauthorised: 401,
  forbidden: 403,
  notFound: 404,
  parentMissing: 409,
  nameTaken: 409,
  parentDeleted: 410,
  tooLarge: 413,
  agentMissing: 422,
  folderMissing: 422,
  sandboxUnavailable: 502,
  busy: 503,
  deviceUnreachable: 503,
} as const;
export type RefusalCode = keyof typeof STATUS;

/** Thrown, unlike refusals elsewhere, because that is what rolls back the transaction around it. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, reason: string) {
    super(reason);
    this.code = code;
  }
}

export function answerRefusal(context: Context, { code, message }: Refusal): Response {
  return context.json({ ok: false, code, error: message }, STATUS[code]);
}

/** A fault is worth a retry: a full disk, for one, may have room again by then. */
export function busyBecause(thrown: unknown): Refusal {
  return new Refusal('busy', `The local workspace could not do that: ${messageOf(thrown)}`);
}

/** `whenTooBig` is the code for a value over its limit, which differs from route to route. */
export function checked<Value>(input: unknown, schema: z.ZodType<Value>, whenTooBig: RefusalCode = 'invalid'): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [{ code, path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new Refusal(
    code === 'too_big' ? whenTooBig : 'invalid',
    path.length ? `${path.join('.')}: ${message}` : message,
  );
}

/** An empty body reads as `{}`. */
export async function readBody(context: Context): Promise<unknown> {
  const text = new TextDecoder().decode(await context.req.arrayBuffer());
  try {
    return JSON.parse(text.trim() || '{}');
  } catch (thrown) {
    throw new Refusal('invalid', `The body is not JSON: ${messageOf(thrown)}`);
  }
}
