import { createBackoff } from '#shared/http/backoff.ts';
import { OPENING_STATUS } from '#shared/ipc/replica.ts';
import { failure, messageOf } from '#shared/result.ts';
import { type RunningOptions, type RunningReplica, runReplica } from './running-replica.ts';
import { storeFile } from './store/open.ts';
import { DamagedStoreError } from './store/store.ts';

const STABLE_AFTER_MS = 60_000;
/** One failure to open may be passing. */
const TRIES_BEFORE_REBUILD = 2;

export interface SupervisorOptions extends Omit<RunningOptions, 'onFault' | 'pause'> {
  databaseName: string;
}

/** Runs `work` on the open store. If the store fails under it, it runs again on the reopened or rebuilt one. */
export type WithReplica = <Value>(work: (running: RunningReplica) => Value | Promise<Value>) => Promise<Value>;

function isFull(thrown: unknown): boolean {
  const { name, inner } = (thrown ?? {}) as { name?: string; inner?: Error };
  return [name, inner?.name].includes('QuotaExceededError');
}

function problemOf(thrown: unknown): string {
  if (isFull(thrown)) return 'The disk is full, so the offline copy cannot be kept up to date. Free some space.';
  return `The offline copy cannot be used (${messageOf(thrown)}). It is being repaired.`;
}

/** Keeps a store open: reopens it after a failed write, and rebuilds one that is damaged, wiped or will not open. */
export function superviseStore(options: SupervisorOptions): WithReplica {
  const { signal, onNotice } = options;
  const backoff = createBackoff({ firstMs: 50, longestMs: STABLE_AFTER_MS });
  let current = Promise.withResolvers<RunningReplica & Pick<RunningOptions, 'signal' | 'onFault'>>();
  let failedOpenings = 0;
  let isDamaged = false;
  let pause: RunningOptions['pause'];

  /** Resolves with what went wrong. */
  async function runOnce(): Promise<unknown> {
    const file = storeFile(options.databaseName);
    const fault = Promise.withResolvers<unknown>();
    const ended = new AbortController();
    const onFault = (thrown: unknown): void => {
      if (ended.signal.aborted) return;
      ended.abort();
      if (failedOpenings === 0) current = Promise.withResolvers();
      fault.resolve(thrown);
    };
    signal.addEventListener('abort', onFault, { signal: ended.signal });
    try {
      if (isDamaged || failedOpenings >= TRIES_BEFORE_REBUILD) await file.erase();
      failedOpenings++;
      const store = await file.open(() => onFault(new Error('it was closed')));
      const runningOptions = { ...options, pause, signal: ended.signal, onFault };
      const running = runReplica(store, runningOptions);
      failedOpenings = 0;
      current.resolve({ ...running, ...runningOptions });
      onNotice({ type: 'change', changes: 'all' });
      await fault.promise;
    } catch (thrown) {
      if (isFull(thrown)) failedOpenings = 1;
      onFault(thrown);
    }
    file.close();
    return fault.promise;
  }

  async function run(): Promise<void> {
    while (!signal.aborted) {
      const startedAt = performance.now();
      const thrown = await runOnce();
      if (signal.aborted) return;
      isDamaged = thrown instanceof DamagedStoreError;
      if (performance.now() - startedAt > 2 * STABLE_AFTER_MS) backoff.reset();
      pause = { problem: failure('store', problemOf(thrown)), until: backoff.wait(signal) };
      if (failedOpenings === 0) continue;
      onNotice({ type: 'status', status: { ...OPENING_STATUS, state: 'offline', problem: pause.problem.error } });
      await pause.until;
    }
  }

  void run();
  return async (work) => {
    for (;;) {
      const running = await current.promise;
      try {
        return await work(running);
      } catch (thrown) {
        if (thrown instanceof DamagedStoreError) running.onFault(thrown);
        if (!running.signal.aborted) throw thrown;
      }
    }
  };
}
