import { type ConversationEvent, conversationEventSchema, EARLIER_EVENTS } from '#shared/conversation/events.ts';
import type { RunEvents } from '#shared/ipc/errands.ts';
import type { Database } from '../../storage/database.ts';

/** In characters of JSON. */
export const EVENT_LIMITS = { run: 32 * 2 ** 20, all: 512 * 2 ** 20 };
const GATHER_MS = 40;
const EVENTS = { table: 'events', column: 'event', schema: conversationEventSchema };
const POSITION_FROM_END = 'SELECT position FROM events WHERE run = ? ORDER BY position DESC LIMIT 1 OFFSET ?';
const TOO_MUCH: ConversationEvent = {
  type: 'notice',
  level: 'warning',
  text: `This turn has printed more than ${EVENT_LIMITS.run / 2 ** 20} MB. Its later steps are not kept, but its answer is.`,
};
/** What the user said or decided is kept past the limit. */
const ALWAYS_KEPT: ConversationEvent['type'][] = ['user', 'approval', 'decision'];

/** What each run did, in order. An event's position is the count of characters written up to its end. */
export interface EventLog {
  /** It is on disk within a few hundredths of a second. `line` numbers a cloud run's output. */
  append(run: string, event: ConversationEvent, line?: number): void;
  /** Writes what is waiting, now. */
  flush(): void;
  /** A negative `after` asks for that many from the end. `EARLIER_EVENTS` then stands for any before them. */
  read(run: string, after: number): RunEvents;
  /** The line of output to follow a run from. */
  nextLineOf(run: string): number;
}

interface Entry {
  run: string;
  event: ConversationEvent;
  nextLine: number | null;
}

interface EventLogOptions {
  database: Database;
  write(work: () => void): void;
  onGrown(run: string): void;
}

/** Streamed pieces that follow each other are one row. */
function joined(last: ConversationEvent, next: ConversationEvent): ConversationEvent | undefined {
  const isStreamed = last.type === 'text' || last.type === 'reasoning' || last.type === 'output';
  if (!isStreamed || next.type !== last.type || next.author !== last.author) return undefined;
  return { ...last, text: last.text + next.text };
}

export function openEventLog({ database, write, onGrown }: EventLogOptions): EventLog {
  const sizes = new Map<string, number>();
  let waiting: Entry[] = [];
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    const entries = waiting;
    clearTimeout(timer);
    [waiting, timer] = [[], undefined];
    if (entries.length === 0) return;
    write(() => {
      let position = database.value<number>('SELECT max(position) FROM events') ?? 0;
      for (const { run, event, nextLine } of entries) {
        const json = JSON.stringify(event);
        position += json.length;
        database.run('INSERT INTO events VALUES (?, ?, ?, ?)', position, run, nextLine, json);
      }
      const oldest = position - EVENT_LIMITS.all;
      database.run('DELETE FROM events WHERE run IN (SELECT run FROM events WHERE position < ?)', oldest);
    });
    for (const run of new Set(entries.map(({ run }) => run))) onGrown(run);
  }

  function withinLimit(run: string, event: ConversationEvent): ConversationEvent | undefined {
    if (ALWAYS_KEPT.includes(event.type)) return event;
    const before = sizes.get(run) ?? 0;
    if (before > EVENT_LIMITS.run) return undefined;
    const after = before + JSON.stringify(event).length;
    sizes.set(run, after);
    return after > EVENT_LIMITS.run ? TOO_MUCH : event;
  }

  return {
    flush,
    append(run, offered, line) {
      const event = withinLimit(run, offered);
      if (!event) return;
      const nextLine = line === undefined ? null : line + 1;
      const last = waiting.at(-1);
      const whole = last?.run === run && joined(last.event, event);
      if (whole) waiting.pop();
      waiting.push({ run, event: whole || event, nextLine });
      timer ??= setTimeout(flush, GATHER_MS);
    },
    read(run, after) {
      flush();
      const cut = after < 0 && database.value<number>(POSITION_FROM_END, run, -after);
      const events = database.json(EVENTS, 'WHERE run = ? AND position > ? ORDER BY position', run, cut || after);
      if (cut) events.unshift(EARLIER_EVENTS);
      return { events, position: database.value<number>('SELECT max(position) FROM events WHERE run = ?', run) ?? 0 };
    },
    nextLineOf: (run) => database.value<number>('SELECT max(nextLine) FROM events WHERE run = ?', run) ?? 0,
  };
}
