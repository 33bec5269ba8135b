import { EventSource, type FetchLike } from 'eventsource';
import { failure, success } from '../result.ts';
import { type CallFailure, type CallOptions, type CallResult, offline, readFailure, requestInit } from './call.ts';
import { MAX_EVENT_BYTES } from './limits.ts';
import { cutOversizedEvents, OVERSIZED_EVENT } from './oversized-events.ts';
import { type Transport, withQuery } from './transport.ts';

const OVERSIZED = failure('oversized', `An event is over the limit of ${MAX_EVENT_BYTES / 2 ** 20} MB.`);

export interface StreamEvent {
  /** The `event:` line, or `message` where there is none. */
  name: string;
  data: string;
  id: string;
}

export interface StreamOptions extends Omit<CallOptions, 'timeoutMs'> {
  /** The named events to listen for. Unnamed ones always come. */
  names?: readonly string[];
  /** The stream counts as dropped after this long with no byte, comment lines included. */
  idleMs: number;
  onOpen?(): void;
  onEvent(event: StreamEvent): void;
  /** With this, the stream goes on past an event over the limit. Without it, the stream fails there. */
  onOversized?(fault: CallFailure): void;
}

/**
 * Reads one connection's server-sent events. It succeeds when the server ends the stream or `signal` aborts.
 * Reconnecting is left to the caller, who alone knows what has been committed and whether a request is safe to repeat.
 */
export function readEventStream(transport: Transport, path: string, options: StreamOptions): Promise<CallResult<void>> {
  const { signal, idleMs, names = [], onOversized } = options;
  if (signal?.aborted) return Promise.resolve(success());
  const { promise, resolve } = Promise.withResolvers<CallResult<void>>();
  let fault: CallFailure | undefined;
  let watchdog: ReturnType<typeof setTimeout> | undefined;

  const finish = (result: CallResult<void>): void => {
    clearTimeout(watchdog);
    signal?.removeEventListener('abort', stop);
    source.close();
    resolve(result);
  };
  const stop = (): void => finish(success());
  const watch = (): void => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => finish(offline(`silent for ${idleMs / 1000} s`)), idleMs);
  };

  const fetchWatched: FetchLike = async (_url, init) => {
    const headers = { ...options.headers, ...init.headers };
    const response = await transport(
      withQuery(path, options.query),
      requestInit({ ...options, headers, signal: init.signal }),
    );
    if (!response.ok || !response.body || !response.headers.get('content-type')?.includes('text/event-stream')) {
      fault = await readFailure(response);
      throw new Error(fault.error);
    }
    const heard = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if (source.readyState !== source.CLOSED) watch();
        controller.enqueue(chunk);
      },
    });
    const body = response.body.pipeThrough(heard).pipeThrough(cutOversizedEvents(MAX_EVENT_BYTES));
    return new Response(body, {
      headers: response.headers,
    });
  };

  // The transport chooses the server; EventSource only insists on some absolute URL.
  const source = new EventSource('transport:', { fetch: fetchWatched });
  watch();
  signal?.addEventListener('abort', stop);
  source.addEventListener('open', () => options.onOpen?.());
  source.addEventListener('error', ({ message }) => finish(fault ?? (message ? offline(message) : success())));
  source.addEventListener(OVERSIZED_EVENT, () => (onOversized ?? finish)(OVERSIZED));
  for (const name of new Set(['message', ...names])) {
    source.addEventListener(name, ({ data, lastEventId }) => options.onEvent({ name, data, id: lastEventId }));
  }
  return promise;
}
