import type { Power, Unsubscribe } from '../services.ts';
import { isWithin } from '../storage/paths.ts';

interface Ticket {
  folder: string;
  /** How many of its questions a person has yet to answer. */
  questions: number;
  admit(): void;
}

export type Release = () => void;

/** Shares this computer between all agents, and keeps it awake while any is at work. */
export interface AgentQueue {
  /** Waits for a place in `folder`. Gives nothing if `signal` aborts first. */
  enter(folder: string, signal: AbortSignal, onWait: () => void): Promise<Release | undefined>;
  /** Holds `folder` now, for an agent that is already at work there. */
  occupy(folder: string): Release;
  /** Whether an agent is at work in `folder`, inside it or around it. */
  isTaken(folder: string): boolean;
  /** While a person is asked, the agent in `folder` keeps that folder, but holds up no other. */
  restDuring<Value>(folder: string, question: Promise<Value>): Promise<Value>;
  /** How many agents may work at a time. */
  setLimit(limit: number): void;
}

/** A folder and one inside it hold the same files, so they count as one. */
function overlaps(tickets: Iterable<Ticket>, folder: string): boolean {
  return [...tickets].some((other) => isWithin(other.folder, folder) || isWithin(folder, other.folder));
}

export function createQueue(power: Pick<Power, 'keepAwake'> | undefined): AgentQueue {
  const waiting = new Set<Ticket>();
  const active = new Set<Ticket>();
  let limit = Number.POSITIVE_INFINITY;
  let letSleep: Unsubscribe | undefined;

  const working = (): number => [...active].filter(({ questions }) => questions === 0).length;

  function advance(): void {
    const passedOver = new Map<string, Ticket>();
    for (const ticket of waiting) {
      if (working() >= limit) break;
      if (overlaps(active, ticket.folder) || overlaps(passedOver.values(), ticket.folder)) {
        passedOver.set(ticket.folder, ticket);
      } else {
        waiting.delete(ticket);
        active.add(ticket);
        ticket.admit();
      }
    }
    if (working() > 0) letSleep ??= power?.keepAwake();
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

  return {
    async enter(folder, signal, onWait) {
      if (signal.aborted) return undefined;
      const { promise, resolve } = Promise.withResolvers<void>();
      const ticket = { folder, questions: 0, admit: () => resolve() };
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
      const ticket = { folder, questions: 0, admit() {} };
      active.add(ticket);
      return () => leave(ticket);
    },
    isTaken: (folder) => overlaps(active, folder),
    restDuring(folder, question) {
      const ticket = [...active].find((each) => each.folder === folder);
      if (!ticket) return question;
      ticket.questions++;
      advance();
      return question.finally(() => {
        ticket.questions--;
        advance();
      });
    },
    setLimit(chosen) {
      limit = chosen;
      advance();
    },
  };
}
