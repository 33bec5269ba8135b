import { EventSource, type FetchLike } from 'eventsource';
import { failure, success } from '../result.ts';
import { type CallFailure, type CallOptions, type CallResult, offline, readFailure, requestInit } from './call.ts';
import { MAX_EVENT_CHARACTERS } from './limits.ts';
import { type Transport, withQuery } from './transport.ts';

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
}

/**
 * Reads one connection's server-sent events. It succeeds when the server ends the stream or `signal` aborts.
 * Reconnecting is left to the caller, who alone knows what has been committed and whether a request is safe to repeat.
 */
export function readEventStream(transport: Transport, path: string, options: StreamOptions): Promise<CallResult<void>> {
  const { signal, idleMs, names = [] } = options;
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
    return new Response(response.body.pipeThrough(heard), { headers: response.headers });
  };

  // The transport chooses the server; EventSource only insists on some absolute URL.
  const source = new EventSource('transport:', { fetch: fetchWatched, maxBufferSize: MAX_EVENT_CHARACTERS });
  watch();
  signal?.addEventListener('abort', stop);
  source.addEventListener('open', () => options.onOpen?.());
  source.addEventListener('error', ({ message }) => {
    // With our own checks made first, EventSource closes itself only when an event overflows its buffer.
    if (source.readyState === source.CLOSED) {
      fault = failure('oversized', `An event is over the limit of ${MAX_EVENT_CHARACTERS / 2 ** 20} MB.`);
    }
    finish(fault ?? (message ? offline(message) : success()));
  });
  for (const name of new Set(['message', ...names])) {
    source.addEventListener(name, ({ data, lastEventId }) => options.onEvent({ name, data, id: lastEventId }));
  }
  return promise;
}
