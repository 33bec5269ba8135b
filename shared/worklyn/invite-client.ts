import { z } from 'zod';
import { type CallResult, callJson, offline, readFailure } from '../http/call.ts';
import { DEFAULT_TIMEOUT_MS } from '../http/limits.ts';
import { route, type Transport } from '../http/transport.ts';
import { success } from '../result.ts';

const inviteSchema = z.object({ token: z.string() }).transform(({ token }) => token);

/** Gives the token of a new single-use link for the viewer role. */
export function createInvite(transport: Transport, atom: string): Promise<CallResult<string>> {
  return callJson(transport, '/s', inviteSchema, { method: 'POST', json: { atom } });
}

export function invitePath(token: string): string {
  return route`/s/${token}`;
}

/** Safe to repeat. Gives the item's address on the web, when the transport shows where a redirect leads. */
export async function acceptInvite(transport: Transport, token: string): Promise<CallResult<string | undefined>> {
  const signal = AbortSignal.timeout(DEFAULT_TIMEOUT_MS);
  try {
    const response = await transport(invitePath(token), { method: 'POST', redirect: 'manual', signal });
    if (response.status !== 302 && response.type !== 'opaqueredirect') return await readFailure(response);
    await response.body?.cancel();
    return success(response.headers.get('location') ?? undefined);
  } catch (thrown) {
    return offline(thrown);
  }
}
