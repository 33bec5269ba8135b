const LONGEST_WAIT_MS = 300_000;

/** Heartbeats, stops and decisions: a late one ends a run, or leaves one running. */
const NEVER_WAITS = /^(PUT \/errand\/devices\/[^/]+|DELETE \/errand\/[^/]+|POST \/stop|POST \/resume)$/;
/** The first segment of a path, and the second where it names an action and not an id. */
const ACTION = /^\/(errand\/(agents|devices|directories|work|start|end)\b|[^/]*)/;

/** Until when each kind of request waits. All clients share it, since the server limits them together. */
const waits = new Map<string, number>();

/** Requests of one kind wait together. `undefined` for one that never waits. `server` tells accounts apart too. */
export function kindOf(server: string, method: string, pathAndQuery: string): string | undefined {
  const [path = ''] = pathAndQuery.split('?');
  return NEVER_WAITS.test(`${method} ${path}`) ? undefined : `${server} ${method} ${ACTION.exec(path)?.[0]}`;
}

/** Why a request of this kind must not be sent now, if the server has asked for a pause. */
export function reasonToWait(kind: string): string | undefined {
  const leftMs = (waits.get(kind) ?? 0) - Date.now();
  // More than the longest wait is left only when the clock was set back.
  if (leftMs > 0 && leftMs <= LONGEST_WAIT_MS)
    return `The server asked for a pause of ${Math.ceil(leftMs / 1000)} s more.`;
  waits.delete(kind);
  return undefined;
}

/** Takes the headers of a refusal. A date counts from the server's own clock, where it tells it. */
export function noteRetryAfter(kind: string, retryAfter?: string | null, date?: string | null): void {
  const value = retryAfter?.trim() ?? '';
  const ms = /^[\d.-]+$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - (Date.parse(date ?? '') || Date.now());
  if (ms > 0) waits.set(kind, Date.now() + Math.min(ms, LONGEST_WAIT_MS));
}

/**
 * Sends a request, unless its kind is waiting. It is then refused here as the server would refuse it, and at once: each
 * caller already knows whether and when to try again, and a user who pressed a button is told why.
 */
export async function honouringRetryAfter(kind: string | undefined, send: () => Promise<Response>): Promise<Response> {
  if (kind === undefined) return send();
  const error = reasonToWait(kind);
  if (error) return Response.json({ ok: false, code: 'busy', error }, { status: 429 });
  const response = await send();
  if (response.status >= 400) noteRetryAfter(kind, response.headers.get('retry-after'), response.headers.get('date'));
  return response;
}
