import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 6;

export interface Pace {
  isDue(): boolean;
  /** Lets the rest of the process run. Throws if the work is no longer wanted. */
  rest(): Promise<void>;
}

/** Synchronous file calls are several times quicker than their promises, so long jobs make them in short slices. */
export function startPace(signal?: AbortSignal): Pace {
  let due = performance.now() + SLICE_MS;
  return {
    isDue: () => performance.now() > due,
    async rest() {
      await nextTurn();
      signal?.throwIfAborted();
      due = performance.now() + SLICE_MS;
    },
  };
}
