import type { Transport } from './transport.ts';

export const RELAY_PREFIX = '/relay/';

/** The relay always answers 200, or Chromium would follow a server's redirect itself. These say what really happened. */
export const RELAY_STATUS_HEADER = 'x-relay-status';
export const RELAY_ERROR_HEADER = 'x-relay-error';

/** The page's own URL for a path on a relayed server, as for an `<img>`. */
export function relayUrl(id: string, path: string): string {
  return `${RELAY_PREFIX}${encodeURIComponent(id)}${path}`;
}

/** Reaches a server from the page or a worker, through the main process, which adds the credentials. */
export function relayTransport(id: string): Transport {
  return async (path, init) => {
    const { headers, body } = await fetch(relayUrl(id, path), init);
    const error = headers.get(RELAY_ERROR_HEADER);
    if (error !== null) throw new Error(decodeURIComponent(error));
    const status = Number(headers.get(RELAY_STATUS_HEADER));
    return new Response(canHaveBody(status) ? body : null, { status, headers });
  };
}

export function canHaveBody(status: number): boolean {
  return ![204, 205, 304].includes(status);
}
