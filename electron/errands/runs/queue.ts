import type { Power, Unsubscribe } from '../../services.ts';
import { isWithin } from '../../storage/paths.ts';
import type { Settings } from './settings.ts';

interface Ticket {
  folder: string;
  admit(): void;
}

export type Release = () => void;

/** Shares this computer between the runs of all workspaces, and keeps it awake while any has its turn. */
export interface Queue {
  /** Waits for a turn in `folder`. Gives nothing if `signal` aborts first. */
  enter(folder: string, signal: AbortSignal, onWait: () => void): Promise<Release | undefined>;
  /** Holds `folder` now, for an agent that is already at work there. */
  occupy(folder: string): Release;
}

/** A folder and one inside it hold the same files, so they count as one. */
function overlaps(tickets: Iterable<Ticket>, folder: string): boolean {
  return [...tickets].some((other) => isWithin(other.folder, folder) || isWithin(folder, other.folder));
}

export function createQueue(settings: Settings, power: Pick<Power, 'keepAwake'>): Queue {
  const waiting = new Set<Ticket>();
  const active = new Set<Ticket>();
  let letSleep: Unsubscribe | undefined;

  function advance(): void {
    const passedOver = new Map<string, Ticket>();
    for (const ticket of waiting) {
      if (active.size >= settings.getState().concurrency) break;
      if (overlaps(active, ticket.folder) || overlaps(passedOver.values(), ticket.folder)) {
        passedOver.set(ticket.folder, ticket);
      } else {
        waiting.delete(ticket);
        active.add(ticket);
        ticket.admit();
      }
    }
    if (active.size > 0) letSleep ??= power.keepAwake();
    else {
      letSleep?.();
      letSleep = undefined;
    }
  }

  function leave(ticket: Ticket): void {
    waiting.delete(ticket);
    active.delete(ticket);
    advance();
  }

  settings.subscribe(advance);
  return {
    async enter(folder, signal, onWait) {
      if (signal.aborted) return undefined;
      const { promise, resolve } = Promise.withResolvers<void>();
      const ticket = { folder, admit: () => resolve() };
      signal.addEventListener('abort', ticket.admit);
      waiting.add(ticket);
      advance();
      if (waiting.has(ticket)) onWait();
      await promise;
      signal.removeEventListener('abort', ticket.admit);
      if (!signal.aborted) return () => leave(ticket);
      leave(ticket);
      return undefined;
    },
    occupy(folder) {
      const ticket = { folder, admit() {} };
      active.add(ticket);
      return () => leave(ticket);
    },
  };
}
