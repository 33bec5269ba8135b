import { setTimeout as sleep } from 'node:timers/promises';
import { noop, Semaphore } from 'es-toolkit';
import { endRun } from '#shared/worklyn/device-client.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { until, within } from '../../waiting.ts';
import { conclude, deliver } from './carry-out.ts';
import type { RunContext } from './context.ts';
import { follow } from './follow.ts';
import type { Conclusion, StoredRun } from './stored-run.ts';

/** Each followed run holds a connection, so a long queue is followed from its front. */
const MAX_FOLLOWED = 16;

/** Sees every open run of one workspace through: runs those that are for this computer, and follows the rest. */
export interface Runner {
  /** A run that is already known is left alone, however often it is handed over. */
  add(run: StoredRun): void;
  /** Ends a run here, whether it waits or runs. */
  end(id: string, conclusion: Conclusion): void;
  /** The server wants a run stopped. */
  stop(id: string): void;
  /** Ends the agents, and gives their reports a moment to leave. */
  close(conclusion: Conclusion, options: { keepWaitingRuns: boolean }): Promise<void>;
}

export function startRunner(context: RunContext): Runner {
  const { journal, device } = context;
  const working = new Map<string, AbortController>();
  const streams = { here: new Semaphore(MAX_FOLLOWED), elsewhere: new Semaphore(MAX_FOLLOWED) };
  let closing: { keepWaitingRuns: boolean } | undefined;

  const end = (id: string, conclusion: Conclusion): void => working.get(id)?.abort(conclusion);

  /** Nothing tells a computer that the server closed one of its runs, so it has to look. */
  async function noticeClosing(id: string, signal: AbortSignal): Promise<void> {
    await sleep(device.timings.followAfterMs, undefined, { signal }).catch(noop);
    await streams.here.acquire();
    const ending = await follow(device, id, signal).finally(() => streams.here.release());
    if (!ending || signal.aborted) return;
    journal.update(id, { closedAs: ending.status });
    // An agent that the server merely gave up on goes on, and its answer is kept here.
    if (ending.status === 'stopped' || !journal.get(id)?.started) end(id, { status: 'stopped' });
  }

  async function runHere(run: StoredRun): Promise<void> {
    if (!isOver(run.status)) {
      const control = new AbortController();
      const over = new AbortController();
      working.set(run.id, control);
      void noticeClosing(run.id, AbortSignal.any([over.signal, device.signal]));
      await conclude(context, run, control.signal, () => closing?.keepWaitingRuns ?? false);
      working.delete(run.id);
      over.abort();
    }
    const ended = journal.get(run.id);
    if (ended?.delivery === 'pending') await deliver(context, ended);
  }

  async function followElsewhere({ id }: StoredRun): Promise<void> {
    await streams.elsewhere.acquire();
    const recorder = context.recorders.open(id);
    const ending = await follow(device, id, device.signal, recorder).finally(() => streams.elsewhere.release());
    recorder.close();
    if (!ending) return;
    journal.update(id, { ...ending, endedAt: new Date().toISOString() });
    context.onEnded(journal.get(id) as StoredRun);
  }

  const begin = (run: StoredRun): void => void (run.place === 'here' ? runHere(run) : followElsewhere(run));
  for (const run of journal.openRuns()) begin(run);

  return {
    end,
    add(run) {
      if (closing || journal.get(run.id)) return;
      // The server hands a waiting run for this computer over again.
      journal.add(run, run.place === 'here' ? 'light' : 'durable');
      begin(run);
    },
    stop(id) {
      if (journal.get(id)) end(id, { status: 'stopped' });
      else void endRun(device.transport, id, { status: 'stopped', text: '' }, { signal: device.signal });
    },
    async close(conclusion, options) {
      closing = options;
      for (const id of working.keys()) end(id, conclusion);
      const noneIs = (test: (run: StoredRun) => boolean) => (): boolean =>
        !journal.openRuns().some((run) => run.place === 'here' && test(run));
      await until(
        noneIs(({ status }) => status === 'running'),
        [journal],
        device.signal,
      );
      const isSettled = noneIs(({ status }) => status !== 'waiting' || !options.keepWaitingRuns);
      await within(device.timings.farewellMs, device.signal, (due) => until(isSettled, [journal], due));
    },
  };
}
