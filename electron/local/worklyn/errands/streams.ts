import { isOver, type RunEvent, type WorkEvent } from '#shared/worklyn/errand.ts';
import { formatEvent, type LiveSource } from '../../http/live-stream.ts';
import type { Backend } from '../backend.ts';
import { findDevice } from './devices.ts';
import type { Directories } from './directories.ts';
import { findRun, ownRun } from './runs.ts';

function format(events: (WorkEvent | RunEvent)[]): string {
  return events.map((event) => formatEvent(event.type, JSON.stringify(event))).join('');
}

/** Each piece of work by a key of its own. A run is read only when it is about to be sent. */
function heldWork(
  backend: Backend,
  directories: Directories,
  account: string,
  device: string,
): Map<string, () => WorkEvent> {
  const held = new Map<string, () => WorkEvent>();
  const runs = backend.database.all<{ id: string; stopAsked: number }>(
    `SELECT id, stopAsked FROM runs WHERE status IN ('waiting', 'running') AND device = ? AND account = ?
     AND changed >= ? AND (status = 'waiting' OR stopAsked) ORDER BY rowid`,
    ...[device, account, backend.now() - backend.limits.runKeptMs],
  );
  for (const { id, stopAsked } of runs) {
    if (stopAsked) held.set(`stop:${id}`, () => ({ type: 'stop', id }));
    else held.set(`run:${id}`, () => ({ type: 'run', run: ownRun(backend, account, id) }));
  }
  for (const { key, event } of directories.heldFor(device)) held.set(key, () => event);
  return held;
}

/** Sends each piece of held work once on this connection. It ends when the computer is removed. */
export function workSource(backend: Backend, directories: Directories, account: string, device: string): LiveSource {
  let sent = new Set<string>();
  return {
    events: backend.events,
    topic: `work:${device}`,
    beatMs: backend.limits.streamBeatMs,
    read() {
      if (!findDevice(backend, account, device)) return { text: '', again: 'never' };
      const held = heldWork(backend, directories, account, device);
      const unsent = [...held].filter(([key]) => !sent.has(key)).map(([, event]) => event());
      sent = new Set(held.keys());
      return { text: format(unsent), again: 'later' };
    },
  };
}

/** A run on a computer has no output, so its stream has no event until the run is over. */
export function runSource(backend: Backend, account: string, id: string): LiveSource {
  return {
    events: backend.events,
    topic: `run:${id}`,
    beatMs: backend.limits.streamBeatMs,
    read() {
      const run = findRun(backend, account, id);
      if (!run) return { text: '', again: 'never' };
      if (!isOver(run.status)) return { text: '', again: 'later' };
      const { kind = 'statement', text } = run.reply ?? {};
      const reply: RunEvent[] = text === undefined ? [] : [{ type: 'reply', kind, text }];
      return { text: format([...reply, { type: 'done', status: run.status }]), again: 'never' };
    },
  };
}
