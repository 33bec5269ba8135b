import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { failure, type Result, success } from '#shared/result.ts';
import type { Release } from '../../agents/queue.ts';
import { until, within } from '../../waiting.ts';
import { folderForRun } from '../folders/policy.ts';
import type { RunContext } from './context.ts';
import { isBeforeStart } from './phase.ts';
import type { StoredRun } from './stored-run.ts';

type Hold = 'resume' | 'approval';

const GAVE_UP: Record<Hold, (seconds: number) => string> = {
  resume: (seconds) => `This computer is paused, and was not resumed within ${seconds} seconds.`,
  approval: (seconds) => `This computer asks before each run, and nobody answered within ${seconds} seconds.`,
};
const WITHDRAWN = failure('withdrawn', 'The errand was withdrawn before its turn.');

function holdOf({ settings, journal }: RunContext, id: string): Hold | undefined {
  const { paused, askFirst } = settings.getState();
  if (paused) return 'resume';
  const phase = journal.get(id)?.phase;
  return askFirst && phase && isBeforeStart(phase) && !phase.isAllowed ? 'approval' : undefined;
}

/** The deadline is journalled and on the wall clock, so that neither a restart nor a sleep lets a run start late. */
async function waitOutHolds(context: RunContext, id: string, signal: AbortSignal): Promise<Result> {
  const { journal, settings } = context;
  const { holdMs } = context.timings;
  while (!signal.aborted) {
    const run = journal.get(id) as StoredRun;
    const hold = holdOf(context, id);
    const { reason: held, expiresAt = 0 } = run.phase.name === 'held' ? run.phase : {};
    const leftMs = expiresAt - Date.now();
    if (held && leftMs <= 0) return failure('expired', GAVE_UP[held](holdMs[held] / 1000));
    if (hold !== held) {
      journal.advance(
        id,
        hold ? { type: 'hold', reason: hold, expiresAt: Date.now() + holdMs[hold] } : { type: 'wait' },
      );
      if (hold === 'approval') context.onAsk(run);
    } else if (hold) {
      const hasChanged = (): boolean => holdOf(context, id) !== hold;
      await within(Math.min(leftMs, holdMs[hold]), signal, (due) => until(hasChanged, [settings, journal], due));
    } else return success();
  }
  return WITHDRAWN;
}

/** Waits until the run may start and has its turn, or says why it may not. */
export async function admit(
  context: RunContext,
  run: StoredRun,
  signal: AbortSignal,
): Promise<Result<{ path: string; release: Release }>> {
  const { agents, journal, arrivalOrder } = context;
  const isBuiltIn = run.agent === BUILT_IN_AGENT.id;
  if (isBuiltIn && !context.offersBuiltIn)
    return failure('missing', 'The built-in agent serves the local workspace only.');
  await arrivalOrder.acquire();
  const folder = await context
    .policy()
    .then((policy) => folderForRun(policy, run.folder ?? ''))
    .finally(() => arrivalOrder.release());
  if (!folder.ok) return folder;

  for (;;) {
    const cleared = await waitOutHolds(context, run.id, signal);
    if (!cleared.ok) return cleared;
    if (!isBuiltIn && !agents.getState().settled) {
      journal.advance(run.id, { type: 'wait', reason: 'agents' }, 'light');
      await until(() => agents.getState().settled, [agents], signal);
    }
    const { path } = folder.value;
    const release = await agents.queue.enter(path, signal, () =>
      journal.advance(run.id, { type: 'wait', reason: 'turn' }, 'light'),
    );
    if (!release) return WITHDRAWN;
    // The computer may have been paused while this run waited.
    if (!holdOf(context, run.id)) return success({ path, release });
    release();
  }
}
