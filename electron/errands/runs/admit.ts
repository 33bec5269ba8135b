import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import { failure, type Result, success } from '#shared/result.ts';
import type { Release } from '../../agents/queue.ts';
import { until, within } from '../../waiting.ts';
import type { StoredWorktree } from '../changes/worktrees/store.ts';
import { folderForRun } from '../folders/policy.ts';
import type { RunContext } from './context.ts';
import { isBeforeStart } from './phase.ts';
import type { StoredRun } from './stored-run.ts';
import { chooseWorktree } from './working-folder.ts';

export interface Admission {
  /** The real path of the folder that the run was sent to. */
  project: string;
  worktree?: StoredWorktree;
  release: Release;
}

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

/** Gives nothing if the run is withdrawn meanwhile, or moved into a worktree. */
async function waitForTurn(
  { agents, journal }: RunContext,
  id: string,
  folder: string,
  signal: AbortSignal,
): Promise<Release | undefined> {
  const before = journal.get(id)?.inWorktree;
  const moved = new AbortController();
  const unsubscribe = journal.subscribe((run) => run.id === id && run.inWorktree !== before && moved.abort());
  const onWait = (): void => void journal.advance(id, { type: 'wait', reason: 'turn' }, 'light');
  return agents.queue.enter(folder, AbortSignal.any([signal, moved.signal]), onWait).finally(unsubscribe);
}

/** Waits until the run may start and has its turn, or says why it may not. */
export async function admit(context: RunContext, run: StoredRun, signal: AbortSignal): Promise<Result<Admission>> {
  const { agents, journal, arrivalOrder } = context;
  const isBuiltIn = run.agent === BUILT_IN_AGENT.id;
  if (isBuiltIn && !context.offersBuiltIn)
    return failure('missing', 'The built-in agent serves the local workspace only.');
  await arrivalOrder.acquire();
  const [policy, folder] = await context
    .policy()
    .then(async (rules) => [rules, await folderForRun(rules, run.folder ?? '')] as const)
    .finally(() => arrivalOrder.release());
  if (!folder.ok) return folder;

  for (;;) {
    const cleared = await waitOutHolds(context, run.id, signal);
    if (!cleared.ok) return cleared;
    if (!isBuiltIn && !agents.getState().settled) {
      journal.advance(run.id, { type: 'wait', reason: 'agents' }, 'light');
      await until(() => agents.getState().settled, [agents], signal);
    }
    const chosen = chooseWorktree(context, run.id, policy, folder.value);
    if (!chosen.ok) return chosen;
    const [project, worktree] = [folder.value.path, chosen.value];
    if (worktree) journal.update(run.id, { inWorktree: true }, 'light');
    const release = await waitForTurn(context, run.id, worktree?.folder ?? project, signal);
    if (!release) continue;
    // The computer may have been paused while this run waited.
    if (!holdOf(context, run.id)) return success({ project, worktree, release });
    release();
  }
}
