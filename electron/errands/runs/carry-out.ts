import { endProcessTree } from '../../agents/processes/process-tree.ts';
import { within } from '../../waiting.ts';
import { folderForRun } from '../folders/policy.ts';
import { admit } from './admit.ts';
import type { RunContext } from './context.ts';
import { report } from './report.ts';
import { type Conclusion, failedWith, type StoredRun } from './stored-run.ts';
import { supervise } from './supervise.ts';
import { take } from './take.ts';

// The life of a run here. Each step is journalled before it acts, so a restart goes on from the same place:
//
//   waiting -> claimed -> taken, running -> ended, delivery pending -> delivered or undelivered
//
// The agent starts only on the server's one confirmation of the take, so nothing can run twice.

const UNCONFIRMED = failedWith({
  code: 'unconfirmed',
  error: 'The server did not confirm that this computer had taken the errand, so it was not run. Send it again.',
});
const CUT_SHORT = failedWith({
  code: 'crashed',
  error: 'Worklyn Companion closed unexpectedly during the errand. It was not run again, and may be partly done.',
});
const FOLDER_MOVED = failedWith({ code: 'forbidden', error: 'The folder was replaced while the errand waited.' });

async function endOrphan({ queue }: RunContext, run: StoredRun): Promise<Conclusion> {
  const release = queue.occupy(run.realFolder ?? '');
  if (run.process) await endProcessTree(run.process).finally(release);
  else release();
  return CUT_SHORT;
}

/** Gives nothing when the server could not be asked. */
async function takeAndRun(
  context: RunContext,
  run: StoredRun,
  path: string,
  signal: AbortSignal,
): Promise<Conclusion | undefined> {
  const { journal, device, settings } = context;
  // A power cut may lose this, and the server then calls the run interrupted. The prompt waits for a durable write.
  const claimed = journal.update(run.id, { claimed: true, waitingFor: 'server' }, 'light');
  if (!claimed.ok) return failedWith(claimed);
  const [taken, policy] = await Promise.all([
    within(device.timings.takeMs, signal, (patience) => take(device, run, patience)),
    context.policy(),
  ]);
  if (!taken) return undefined;
  if (!taken.ok) return UNCONFIRMED;
  // The wait may have been long enough for the allowed folders, or the folder itself, to change.
  const folder = await folderForRun({ ...policy, allowed: settings.getState().folders }, run.folder ?? '');
  if (!folder.ok) return failedWith(folder);
  if (folder.value.path !== path) return FOLDER_MOVED;
  if (signal.aborted) return signal.reason;
  const { access } = folder.value;
  journal.update(
    run.id,
    { status: 'running', waitingFor: undefined, started: true, realFolder: path, access },
    'light',
  );
  return supervise(context, run, folder.value, signal);
}

async function runWhenAdmitted(
  context: RunContext,
  run: StoredRun,
  signal: AbortSignal,
): Promise<Conclusion | undefined> {
  while (!signal.aborted) {
    const turn = await admit(context, run, signal);
    if (!turn.ok) return signal.aborted ? undefined : failedWith(turn);
    const conclusion = await takeAndRun(context, run, turn.value.path, signal).finally(turn.value.release);
    if (conclusion) return conclusion;
    // Its turn goes to other workspaces until this one's server answers again.
    await context.device.beat(signal);
  }
  return undefined;
}

/**
 * Brings a run here to its end on this computer. Aborting `signal` with a `Conclusion` ends it that way,
 * except that a run which has not started is left waiting when `staysWaiting` says so.
 */
export async function conclude(
  context: RunContext,
  run: StoredRun,
  signal: AbortSignal,
  staysWaiting: () => boolean,
): Promise<void> {
  const ended = run.status === 'running' ? await endOrphan(context, run) : await runWhenAdmitted(context, run, signal);
  if (!ended && staysWaiting()) return;
  context.journal.update(run.id, {
    ...(ended ?? (signal.reason as Conclusion)),
    endedAt: new Date().toISOString(),
    delivery: 'pending',
    claimed: true,
    waitingFor: undefined,
    expiresAt: undefined,
    process: undefined,
  });
  const concluded = context.journal.get(run.id);
  if (concluded?.started) context.onEnded(concluded);
}

/** Reports a run that has ended here. The report is retried; the agent never is. */
export async function deliver(context: RunContext, run: StoredRun): Promise<void> {
  const { journal } = context;
  const device = { ...context.device, transport: context.device.narrowTransport };
  // The contract does not promise that a run can be ended without having been taken.
  if (!run.started) await take(device, run, device.signal);
  const change = await report(device, run);
  if (!change) return;
  journal.update(run.id, change);
  void device.beat();
  // Only now is it known whether a run that never started was refused here, or had been stopped by its asker.
  if (!run.started) context.onEnded({ ...run, ...change });
}
