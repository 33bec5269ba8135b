import { reportText } from '#shared/errands/run-text.ts';
import { endRun } from '#shared/worklyn/device-client.ts';
import { isOver, type RunEnd } from '#shared/worklyn/errand.ts';
import { insist } from '../../waiting.ts';
import type { Device } from '../device/device.ts';
import type { StoredRun } from './stored-run.ts';

/** News to the user, even if they have already read the answer. */
const UNDELIVERED = { delivery: 'undelivered', seen: false } as const;

/** Sends a run's ending until the server has given its last word, and says what that changes. Nothing, on quit. */
export function report(device: Device, run: StoredRun): Promise<Partial<StoredRun> | undefined> {
  const end: RunEnd = { status: run.status as RunEnd['status'], text: reportText(run) };
  return insist(device, device.signal, async (signal): Promise<Partial<StoredRun> | undefined> => {
    const answer = await endRun(device.transport, run.id, end, { signal, timeoutMs: device.timings.requestMs });
    if (!answer.ok) {
      const isFinal = answer.status === 400 || answer.status === 404 || answer.code === 'oversized';
      return isFinal ? UNDELIVERED : undefined;
    }
    const { status } = answer.value;
    if (!isOver(status)) return undefined;
    if (status === run.status) return { delivery: 'delivered', closedAs: undefined };
    // No agent ran, so there is no answer to keep: the server's ending is the true one.
    if (!run.started) return { delivery: 'delivered', status, problem: undefined, closedAs: undefined };
    return { ...UNDELIVERED, closedAs: status };
  });
}
