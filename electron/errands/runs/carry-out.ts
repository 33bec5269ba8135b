import { reportText } from '#shared/errands/run-text.ts';
import { type CallResult, isTemporary } from '#shared/http/call.ts';
import { endRun, takeRun } from '#shared/worklyn/device-client.ts';
import { isOver, type RunEnd } from '#shared/worklyn/errand.ts';
import { keepTrying, within } from '../../waiting.ts';
import type { Device } from '../device/device.ts';
import { folderForRun } from '../folders/policy.ts';
import { type Admission, admit } from './admit.ts';
import { runAgentTurn } from './agent-turn.ts';
import type { RunContext } from './context.ts';
import { failedWith, type RunChange } from './phase.ts';
import type { StoredRun } from './stored-run.ts';
import { prepareFolder } from './working-folder.ts';

// Leads a run through the phases in phase.ts: admit it, take it from the server, run its agent, report.

const UNCONFIRMED = {
  code: 'unconfirmed',
  error: 'The server did not confirm that this computer had taken the errand, so it was not run. Send it again.',
};
const FOLDER_MOVED = { code: 'forbidden', error: 'The folder was replaced while the errand waited.' };
export const QUIT = {
  code: 'closed',
  error: 'Worklyn Companion was quit during the errand, which may be partly done.',
};

/**
 * Asks the server for a claimed run until it gives a final answer. Gives nothing if `signal` aborts first.
 * A beat that names the run goes ahead, because the server ends a taken run that a beat leaves out.
 */
function take(device: Device, run: StoredRun, signal: AbortSignal): Promise<CallResult<unknown> | undefined> {
  return keepTrying(device, signal, async (attempt) => {
    await device.beat(attempt);
    if (attempt.aborted) return undefined;
    // Never abandoned once sent: without its answer, the run could not be run.
    const patience = { signal: device.signal, timeoutMs: 2 * device.timings.requestMs };
    const taken = await takeRun(device.transport, run.id, run.device ?? device.getState().id, patience);
    return taken.ok || !isTemporary(taken) ? taken : undefined;
  });
}

/** Gives the reason why the run cannot start. With none, it has run, or the server could not be asked. */
async function takeAndRun(
  context: RunContext,
  run: StoredRun,
  { project, worktree }: Admission,
  signal: AbortSignal,
): Promise<{ code: string; error: string } | undefined> {
  const { journal, device, settings } = context;
  // A power cut may lose this, and the server then calls the run interrupted. The prompt waits for a durable write.
  const claimed = journal.advance(run.id, { type: 'claim' }, 'light');
  if (!claimed.ok) return claimed;
  const [taken, policy] = await Promise.all([
    within(device.timings.takeMs, signal, (patience) => take(device, run, patience)),
    context.policy(),
  ]);
  if (!taken) return undefined;
  if (!taken.ok) return UNCONFIRMED;
  // The wait may have been long enough for the allowed folders, or the folder itself, to change.
  const folder = await folderForRun({ ...policy, allowed: settings.getState().folders }, run.folder ?? '');
  if (!folder.ok) return folder;
  if (folder.value.path !== project) return FOLDER_MOVED;
  // The server confirms a take once, so a run that has been taken cannot wait for the next launch.
  if (signal.aborted) return QUIT;

  const started = journal.advance(run.id, { type: 'start' }, 'light');
  if (!started.ok && started.code === 'notNow') return undefined;
  const setup = await prepareFolder(context, run, { project: folder.value, worktree }, signal);
  if (setup.ok) await runAgentTurn(context, run, setup.value, signal);
  else journal.advance(run.id, { type: 'end', ending: failedWith(setup) });
  journal.advance(run.id, { type: 'agentGone' });
  return undefined;
}

/** Brings a run that has not started to its report. If `signal` aborts first, the run stays as it is. */
export async function runWhenAdmitted(context: RunContext, run: StoredRun, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const admitted = await admit(context, run, signal);
    if (!admitted.ok && signal.aborted) return;
    const problem = admitted.ok
      ? await takeAndRun(context, run, admitted.value, signal).finally(admitted.value.release)
      : admitted;
    if (problem) context.journal.advance(run.id, { type: 'end', ending: failedWith(problem) });
    // Its place goes to other workspaces until this one's server answers again.
    if (!signal.aborted) await context.device.beat(signal);
  }
}

/** Sends a run's ending until the server has given its last word. The report is retried; the agent never is. */
export async function report({ journal, device: wide }: RunContext, run: StoredRun): Promise<void> {
  if (run.phase.name !== 'reporting') return;
  const device = { ...wide, transport: wide.narrowTransport };
  // The contract does not promise that a run can be ended without having been taken.
  if (!run.phase.didRun) await take(device, run, device.signal);
  const end: RunEnd = { status: run.phase.status as RunEnd['status'], text: reportText(run) };
  const change = await keepTrying(device, device.signal, async (signal): Promise<RunChange | undefined> => {
    const answer = await endRun(device.transport, run.id, end, { signal, timeoutMs: device.timings.requestMs });
    if (answer.ok) return isOver(answer.value.status) ? { type: 'reported', status: answer.value.status } : undefined;
    const isFinal = answer.status === 400 || answer.status === 404 || answer.code === 'oversized';
    return isFinal ? { type: 'reported' } : undefined;
  });
  if (!change) return;
  journal.advance(run.id, change);
  void device.beat();
}
