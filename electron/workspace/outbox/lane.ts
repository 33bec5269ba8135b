import { once } from 'node:events';
import type { Backoff } from '#shared/http/backoff.ts';
import { messageOf } from '#shared/result.ts';

/** `stalled` says why the whole lane must wait. `busy`: items were put to rest, and others may go. */
export type StepOutcome = 'idle' | 'progressed' | 'busy' | { stalled: string };

export interface LaneOptions {
  /** Sends what it can, and adds to `resting` the keys that must sit out until the others have had their turn. */
  step(resting: Set<string>): Promise<StepOutcome>;
  backoff: Backoff;
  signal: AbortSignal;
  onProblem(problem: string | undefined): void;
}

export interface Lane {
  /** There may be something new to send. */
  wake(): void;
  /** Ends a wait after a failure. */
  hurry(): void;
  ended: Promise<void>;
}

/** Runs `step` until nothing is left, backs off after failures, and sleeps with no timer while idle. */
export function startLane({ step, backoff, signal, onProblem }: LaneOptions): Lane {
  const resting = new Set<string>();
  let alarm = new AbortController();
  const wake = (): void => alarm.abort();
  signal.addEventListener('abort', wake);

  async function run(): Promise<void> {
    while (!signal.aborted) {
      alarm = new AbortController();
      const outcome = await step(resting).catch((thrown) => ({ stalled: messageOf(thrown) }));
      if (signal.aborted) return;
      if (typeof outcome === 'object') {
        onProblem(outcome.stalled);
        await backoff.wait(signal);
      } else if (outcome === 'busy') {
        onProblem('The server is busy.');
      } else if (outcome === 'idle' && resting.size > 0) {
        resting.clear();
        await backoff.wait(alarm.signal);
      } else {
        onProblem(undefined);
        backoff.reset();
        if (outcome === 'idle' && !alarm.signal.aborted) await once(alarm.signal, 'abort');
      }
    }
  }

  return { wake, hurry: backoff.reset, ended: Promise.resolve().then(run) };
}
