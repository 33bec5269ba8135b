import { z } from 'zod';
import { type CallResult, callJson } from '../http/call.ts';
import type { Transport } from '../http/transport.ts';

const accountSchema = z.object({ userId: z.string().min(1) }).transform(({ userId }) => userId);

/** Gives the id of the account that the transport's credentials name. */
export function readUserId(transport: Transport, signal?: AbortSignal): Promise<CallResult<string>> {
  return callJson(transport, '/auth/me', accountSchema, { signal });
}
