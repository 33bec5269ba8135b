import { z } from 'zod';
import { type CallResult, callJson, offline } from '../http/call.ts';
import type { Transport } from '../http/transport.ts';
import { success } from '../result.ts';

const accountSchema = z.object({ userId: z.string().min(1) }).transform(({ userId }) => userId);

/** Gives the id of the account that the transport's credentials name. */
export function readUserId(transport: Transport, signal?: AbortSignal): Promise<CallResult<string>> {
  return callJson(transport, '/auth/me', accountSchema, { signal });
}

/** Whether the server is up, and its clock where it tells it. */
export async function readHealth(
  transport: Transport,
  signal?: AbortSignal,
): Promise<CallResult<{ serverTime?: number }>> {
  try {
    const { ok, status, headers, body } = await transport('/healthz', { signal });
    await body?.cancel();
    return ok
      ? success({ serverTime: Date.parse(headers.get('date') ?? '') || undefined })
      : offline(`status ${status}`);
  } catch (thrown) {
    return offline(thrown);
  }
}
