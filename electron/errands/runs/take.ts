import { type CallResult, isTemporary } from '#shared/http/call.ts';
import { takeRun } from '#shared/worklyn/device-client.ts';
import { insist } from '../../waiting.ts';
import type { Device } from '../device/device.ts';
import type { StoredRun } from './stored-run.ts';

/**
 * Asks the server for a claimed run until it gives a final answer. Gives nothing if `signal` aborts first.
 * A beat that names the run goes ahead, because the server ends a taken run that a beat leaves out.
 */
export function take(device: Device, run: StoredRun, signal: AbortSignal): Promise<CallResult<unknown> | undefined> {
  return insist(device, signal, async (attempt) => {
    await device.beat(attempt);
    if (attempt.aborted) return undefined;
    // Never abandoned once sent: without its answer, the run could not be run.
    const patience = { signal: device.signal, timeoutMs: 2 * device.timings.requestMs };
    const taken = await takeRun(device.transport, run.id, run.device ?? device.getState().id, patience);
    return taken.ok || !isTemporary(taken) ? taken : undefined;
  });
}
