import { setTimeout as sleep } from 'node:timers/promises';
import { noop, Semaphore } from 'es-toolkit';
import { endRun } from '#shared/worklyn/device-client.ts';
import { until, within } from '../../waiting.ts';
import { noteChanges } from './agent-turn.ts';
import { report, runWhenAdmitted } from './carry-out.ts';
import type { RunContext } from './context.ts';
import { follow } from './follow.ts';
import { isAtWork, isBeforeStart, type Phase, type RunEnding } from './phase.ts';
import { isUnderWayHere, type StoredRun } from './stored-run.ts';

/** Each followed run holds a connection, so a long queue is followed from its front. */
const MAX_FOLLOWED = 16;

/** Sees every open run of one workspace through: runs those that are for this computer, and follows the rest. */
export interface Runner {
  /** A run that is already known is left alone, however often it is handed over. */
  add(run: StoredRun): void;
  /** The server wants a run stopped. */
  stop(id: string): void;
  /** Ends the agents, and gives their reports a moment to leave. */
  close(ending: RunEnding, options: { keepWaitingRuns: boolean }): Promise<void>;
}

export function startRunner(context: RunContext): Runner {
  const { journal, device, agents } = context;
  /** Aborted once the run is no longer to wait or to run. */
  const underWay = new Map<string, AbortController>();
  const streams = { here: new Semaphore(MAX_FOLLOWED), elsewhere: new Semaphore(MAX_FOLLOWED) };
  let isClosing = false;

  journal.subscribe(({ id, phase }) => {
    if (phase.name === 'stopping' || phase.name === 'reporting') underWay.get(id)?.abort();
  });
  const current = (id: string): StoredRun => journal.get(id) as StoredRun;

  /** Nothing tells a computer that the server closed one of its runs, so it has to look. */
  async function noticeClosing(id: string, signal: AbortSignal): Promise<void> {
    await sleep(device.timings.followAfterMs, undefined, { signal }).catch(noop);
    await streams.here.acquire();
    const ending = await follow(device, id, signal).finally(() => streams.here.release());
    if (ending && !signal.aborted) journal.advance(id, { type: 'serverClosed', status: ending.status });
  }

  async function conclude(run: StoredRun): Promise<void> {
    if (isAtWork(run.phase)) {
      await Promise.all([agents.recovered, noteChanges(context, run.id, agents.recovered)]);
      journal.advance(run.id, { type: 'agentGone' });
      return;
    }
    const control = new AbortController();
    underWay.set(run.id, control);
    void noticeClosing(run.id, AbortSignal.any([control.signal, device.signal]));
    await runWhenAdmitted(context, run, control.signal);
    underWay.delete(run.id);
  }

  async function runHere(run: StoredRun): Promise<void> {
    const isNews = isUnderWayHere(run);
    if (isNews) await conclude(run);
    const concluded = journal.get(run.id);
    if (concluded?.phase.name !== 'reporting') return;
    const { didRun } = concluded.phase;
    if (didRun && isNews) context.onEnded(concluded);
    await report(context, concluded);
    // Only now is it known whether a run that never started was refused here, or had been stopped by its asker.
    if (!didRun && journal.get(run.id)?.phase.name === 'ended') context.onEnded(current(run.id));
  }

  async function followElsewhere({ id }: StoredRun): Promise<void> {
    await streams.elsewhere.acquire();
    const outcome = await follow(device, id, device.signal, journal.events).finally(() => streams.elsewhere.release());
    if (!outcome) return;
    journal.advance(id, { type: 'outcome', outcome });
    context.onEnded(current(id));
  }

  const begin = (run: StoredRun): void => void (run.place === 'here' ? runHere(run) : followElsewhere(run));
  for (const run of journal.openRuns()) begin(run);

  return {
    add(run) {
      if (isClosing || journal.get(run.id)) return;
      // The server hands a waiting run for this computer over again.
      journal.add(run, run.place === 'here' && !run.isReadOnly && run.inWorktree === undefined ? 'light' : 'durable');
      begin(run);
    },
    stop(id) {
      if (journal.get(id)) journal.advance(id, { type: 'end', ending: { status: 'stopped' } });
      else void endRun(device.transport, id, { status: 'stopped', text: '' }, { signal: device.signal });
    },
    async close(ending, { keepWaitingRuns }) {
      isClosing = true;
      for (const [id, control] of underWay) {
        if (keepWaitingRuns && isBeforeStart(current(id).phase)) control.abort();
        else journal.advance(id, { type: 'end', ending });
      }
      const noneIs = (test: (phase: Phase) => boolean) => (): boolean =>
        !journal.openRuns().some(({ phase }) => test(phase));
      await until(noneIs(isAtWork), [journal], device.signal);
      const isReported = noneIs(({ name }) => name === 'reporting');
      await within(device.timings.farewellMs, device.signal, (due) => until(isReported, [journal], due));
    },
  };
}
