export interface Backoff {
  /** Waits longer each time. It ends early, without throwing, on `signal` or `reset`. */
  wait(signal: AbortSignal): Promise<void>;
  /** Ends any wait now, and makes the next one short again. */
  reset(): void;
}

/** For loops that never give up, and that a wake from sleep must be able to hurry. */
export function createBackoff({ firstMs = 250, longestMs = 10_000 } = {}): Backoff {
  let failures = 0;
  const waits = new Set<() => void>();
  return {
    wait(signal) {
      const ceiling = Math.min(longestMs, firstMs * 2 ** failures++);
      return new Promise((resolve) => {
        const end = (): void => {
          clearTimeout(timer);
          signal.removeEventListener('abort', end);
          waits.delete(end);
          resolve();
        };
        const timer = setTimeout(end, signal.aborted ? 0 : ceiling * (0.5 + Math.random() / 2));
        signal.addEventListener('abort', end);
        waits.add(end);
      });
    },
    reset() {
      failures = 0;
      for (const end of waits) end();
    },
  };
}
