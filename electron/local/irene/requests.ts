import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { END_USER_HEADER, resumeRequestSchema, turnRequestSchema } from '#shared/irene/wire.ts';
import type { Sessions, StoredSession } from './sessions.ts';

const hasText = z.string().regex(/\S/, 'It must hold some text');
const sessionBody = z.object({ session_id: z.string() });

export const BODIES = {
  turn: turnRequestSchema.extend({ message: hasText }),
  session: sessionBody,
  nudge: sessionBody.extend({ text: hasText }),
  resume: resumeRequestSchema,
};

export const approvalFilterSchema = z.enum(['all', 'pending', 'allowed', 'denied']).default('pending');

export function refuse(status: HTTPException['status'], message: string): never {
  throw new HTTPException(status, { message });
}

export function checked<Value>(value: unknown, schema: z.ZodType<Value>): Value {
  const parsed = schema.safeParse(value);
  return parsed.success ? parsed.data : refuse(422, z.prettifyError(parsed.error));
}

export async function readBody<Value>(context: Context, schema: z.ZodType<Value>): Promise<Value> {
  return checked(await context.req.json().catch(() => refuse(400, 'The body is not JSON.')), schema);
}

/** Empty for the owner. */
export function endUserOf(context: Context): string {
  return context.req.header(END_USER_HEADER) ?? '';
}

export function requireOwner(context: Context): void {
  if (endUserOf(context)) refuse(403, 'Only the owner may do this.');
}

/** Someone else's session is answered like one that does not exist. */
export function ownSession(context: Context, sessions: Sessions, id: string | undefined): StoredSession {
  const session = sessions.find(id ?? refuse(422, 'session_id is required.'));
  return session?.endUser === endUserOf(context) ? session : refuse(404, 'There is no such session.');
}
