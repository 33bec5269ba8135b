import { createBackoff } from '#shared/http/backoff.ts';
import type { Unsubscribe } from './services.ts';

/** A connection that lasted this long was sound, so its loss starts the backoff afresh. */
const SOUND_MS = 2000;

export interface Watchable {
  subscribe(listener: () => void): Unsubscribe;
}

/** Resolves when `condition` holds after a change in `sources`, or when `signal` aborts. */
export async function until(condition: () => boolean, sources: Watchable[], signal: AbortSignal): Promise<void> {
  if (signal.aborted || condition()) return;
  const { promise, resolve } = Promise.withResolvers<void>();
  const check = (): void => {
    if (signal.aborted || condition()) resolve();
  };
  const subscriptions = sources.map((source) => source.subscribe(check));
  signal.addEventListener('abort', check);
  await promise;
  signal.removeEventListener('abort', check);
  for (const unsubscribe of subscriptions) unsubscribe();
}

/** Runs `work` with a signal that also aborts after `ms`. */
export async function within<Value>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.max(0, ms));
  try {
    return await work(AbortSignal.any([signal, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}

export interface Link {
  timings: { backoff: { firstMs: number; longestMs: number } };
  /** Fires when open sockets are suspect and a retry is worth it now. */
  onReconnect(listener: () => void): Unsubscribe;
}

/**
 * Repeats `attempt`, with backoff, until it gives a value or `signal` aborts.
 * A reconnect aborts the attempt's own signal and begins the next attempt at once.
 */
export async function keepTrying<Value>(
  link: Link,
  signal: AbortSignal,
  attempt: (signal: AbortSignal) => Promise<Value | undefined>,
): Promise<Value | undefined> {
  const backoff = createBackoff(link.timings.backoff);
  let current = new AbortController();
  const abandon = (): void => current.abort();
  const unsubscribe = link.onReconnect(() => {
    backoff.reset();
    abandon();
  });
  signal.addEventListener('abort', abandon);
  try {
    while (!signal.aborted) {
      current = new AbortController();
      const begun = performance.now();
      const value = await attempt(current.signal);
      if (value !== undefined) return value;
      if (performance.now() - begun > SOUND_MS) backoff.reset();
      await backoff.wait(current.signal);
    }
    return undefined;
  } finally {
    signal.removeEventListener('abort', abandon);
    unsubscribe();
  }
}
