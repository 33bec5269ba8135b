import type { Readable } from 'node:stream';
import { type ClientRequest, type IncomingMessage, net, type Session } from 'electron';
import { canHaveBody } from '#shared/http/relay.ts';

const READ_AHEAD = new ByteLengthQueuingStrategy({ highWaterMark: 2 ** 20 });

function bodyOf(incoming: IncomingMessage, abort: () => void, failed: Promise<never>): ReadableStream<Uint8Array> {
  // Electron's typings leave out that it is a Node stream.
  const source = incoming as unknown as Readable;
  let open = true;
  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        source.on('data', (chunk: Buffer) => {
          if (!open) return;
          controller.enqueue(chunk);
          if ((controller.desiredSize ?? 0) <= 0) source.pause();
        });
        source.on('end', () => open && controller.close());
        failed.catch((error) => {
          open = false;
          controller.error(error);
        });
      },
      pull: () => void source.resume(),
      cancel() {
        open = false;
        abort();
      },
    },
    READ_AHEAD,
  );
}

async function encode({
  headers: given,
  body,
}: RequestInit): Promise<{ headers: Record<string, string>; body?: string | Buffer }> {
  const headers = Object.fromEntries(new Headers(given));
  if (!body || typeof body === 'string') return { headers, body: body ?? undefined };
  // A form's content type names the boundary that it was encoded with.
  const encoded = new Response(body);
  return {
    headers: { ...Object.fromEntries(encoded.headers), ...headers },
    body: Buffer.from(await encoded.arrayBuffer()),
  };
}

/**
 * `fetch` on Chromium's network stack, which knows the system's proxies. Unlike `net.fetch`, it hands a redirect
 * back unfollowed, and cancelling a body closes its socket. `onClose` is called once the connection is free again.
 */
export function netFetch(session: Session, url: string, init: RequestInit, onClose: () => void): Promise<Response> {
  const { signal, method } = init;
  const response = Promise.withResolvers<Response>();
  const closed = Promise.withResolvers<void>();
  let outgoing: ClientRequest | undefined;
  const fail = (error: unknown): void => {
    response.reject(error);
    closed.reject(error);
    outgoing?.abort();
  };
  const onAbort = (): void => fail(signal?.reason);
  const release = (): void => {
    signal?.removeEventListener('abort', onAbort);
    onClose();
  };
  closed.promise.then(release, release);

  async function send(): Promise<void> {
    const { headers, body } = await encode(init);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', onAbort);
    outgoing = net.request({
      session,
      url,
      method,
      headers,
      redirect: 'manual',
      credentials: 'omit',
      cache: 'no-store',
    });
    outgoing.on('error', fail);
    outgoing.on('redirect', (status, _method, location) => {
      response.resolve(new Response(null, { status, headers: { location } }));
      fail(new Error('redirected'));
    });
    outgoing.on('response', (incoming) => {
      incoming.on('error', fail).on('end', closed.resolve);
      const stream = bodyOf(incoming, onAbort, closed.promise as Promise<never>);
      const status = incoming.statusCode;
      try {
        // Latin-1 is how `Headers` holds bytes; Electron has decoded them as UTF-8.
        const received = Object.entries(incoming.headers).map(([name, value]): [string, string] => [
          name,
          Buffer.from(String(value)).toString('latin1'),
        ]);
        response.resolve(new Response(canHaveBody(status) ? stream : null, { status, headers: received }));
      } catch (thrown) {
        fail(thrown);
      }
    });
    outgoing.end(body);
  }

  send().catch(fail);
  return response.promise;
}
