import { isOver, type RunEvent } from '#shared/worklyn/errand.ts';
import { followErrand } from '#shared/worklyn/errand-events.ts';
import { keepTrying } from '../../waiting.ts';
import type { Device } from '../device/device.ts';
import type { EventLog } from './event-log.ts';
import type { RunOutcome } from './phase.ts';

/**
 * Follows a run on the server to its end, over as many connections as that takes. Gives nothing if `signal` aborts.
 * A reconnect, after a gap in the beats too, opens it anew, and a run that was closed meanwhile is then replayed.
 */
export function follow(
  device: Device,
  id: string,
  signal: AbortSignal,
  log?: EventLog,
): Promise<RunOutcome | undefined> {
  let reply: Pick<RunOutcome, 'answer' | 'isQuestion'> = {};
  let nextLine = log?.nextLineOf(id);
  function keepLine(line: number, text: string): void {
    if (nextLine === undefined || line < nextLine) return;
    nextLine = line + 1;
    log?.append(id, { type: 'output', text: text.endsWith('\n') ? text : `${text}\n` }, line);
  }

  return keepTrying(device, signal, async (attempt) => {
    const heardAll = new AbortController();
    let ending: RunOutcome | undefined;
    function onEvent(event: RunEvent): void {
      if (event.type === 'output') keepLine(event.line, event.text);
      else if (event.type === 'reply') reply = { answer: event.text, isQuestion: event.kind === 'question' };
      else if (isOver(event.status)) {
        ending = { ...reply, status: event.status };
        heardAll.abort();
      }
    }
    const read = await followErrand(device.transport, id, {
      from: nextLine,
      idleMs: device.timings.idleMs,
      signal: AbortSignal.any([attempt, heardAll.signal]),
      onEvent,
    });
    if (read.ok || !['notFound', 'oversized'].includes(read.code)) return ending;
    const error = `The errand cannot be followed any further. ${read.error}`;
    return { status: 'interrupted', problem: { code: read.code, error } };
  });
}
