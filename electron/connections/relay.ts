import { RELAY_ERROR_HEADER, RELAY_PREFIX, RELAY_STATUS_HEADER } from '#shared/http/relay.ts';
import type { Transport } from '#shared/http/transport.ts';
import { messageOf } from '#shared/result.ts';
import type { Relay } from '../services.ts';

const REQUEST_HEADERS = ['accept', 'content-type', 'idempotency-key', 'if-none-match', 'last-event-id', 'range'];
const RESPONSE_HEADERS = ['content-type', 'content-range', 'date', 'etag', 'location', 'retry-after'];

/** Relayed bytes come from the app's origin, so in a frame they must be able to run and load nothing. */
const INERT = {
  'content-security-policy': "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

function only(names: string[], headers: Headers): Record<string, string> {
  return Object.fromEntries([...headers].filter(([name]) => names.includes(name)));
}

export function createRelay(): Relay & { answer(request: Request): Promise<Response> } {
  const transports = new Map<string, Transport>();

  async function forward(request: Request): Promise<Response> {
    const { pathname, search } = new URL(request.url);
    const [id = '', ...segments] = pathname.slice(RELAY_PREFIX.length).split('/');
    const transport = transports.get(decodeURIComponent(id));
    if (!transport) throw new Error('not connected');
    const { status, headers, body } = await transport(`/${segments.join('/')}${search}`, {
      method: request.method,
      headers: only(REQUEST_HEADERS, request.headers),
      body: request.body ? await request.arrayBuffer() : undefined,
    });
    return new Response(body, {
      headers: { ...only(RESPONSE_HEADERS, headers), ...INERT, [RELAY_STATUS_HEADER]: String(status) },
    });
  }

  return {
    add(id, transport) {
      transports.set(id, transport);
      return () => {
        if (transports.get(id) === transport) transports.delete(id);
      };
    },
    answer: (request) =>
      forward(request).catch(
        (thrown) => new Response(null, { headers: { [RELAY_ERROR_HEADER]: encodeURIComponent(messageOf(thrown)) } }),
      ),
  };
}
