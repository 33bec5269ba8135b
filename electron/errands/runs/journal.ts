import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, noop } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { conversationOf, type RunSummary, runSummarySchema } from '#shared/ipc/errands.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { Log, Unsubscribe } from '../../services.ts';
import { openDatabase, type Weight } from '../../storage/database.ts';
import { type Attachments, openAttachments } from './attachments.ts';
import { type EventLog, openEventLog } from './event-log.ts';
import { JOURNAL_MIGRATIONS } from './journal-format.ts';
import { type RunChange, transition } from './phase.ts';
import { describeRun, type StoredRun, storedRunSchema } from './stored-run.ts';

export const KEPT = { runs: 1000, memos: 5000 };

const FORGET_OLDEST = `DELETE FROM runs WHERE position <= (SELECT max(position) FROM runs) - ${KEPT.runs} AND NOT spared`;
const FORGET_ENDED = `
  DELETE FROM runs WHERE NOT open AND summary ->> 'delivery' IS NOT 'undelivered';
  DELETE FROM events WHERE run NOT IN (SELECT id FROM runs);
  DELETE FROM sessions;
  DELETE FROM makes;
`;

const IN_CONVERSATION = `WHERE json_valid(summary) AND coalesce(summary ->> 'thread', id) = ?`;

const RECORDS = { table: 'runs', column: 'record', schema: storedRunSchema };
const SUMMARIES = { table: 'runs', column: 'summary', schema: runSummarySchema };

/** A table of texts that forgets the least recently written. */
export interface Memos {
  get(key: string): string | undefined;
  set(key: string, value: string): Result;
}

/** One workspace's runs, on disk. A change that the disk refuses still holds in memory, so an answer is still sent. */
export interface Journal {
  /** It was made just now: this computer has not worked for the workspace before. */
  isNew: boolean;
  get(id: string): StoredRun | undefined;
  /** Oldest first. */
  openRuns(): StoredRun[];
  /** Newest first: all, or those of one conversation. */
  list(conversation?: string): RunSummary[];
  add(run: StoredRun, weight?: Weight): Result;
  /** The only way in which a phase changes. It fails with `notNow` when the change does not apply. */
  advance(id: string, change: RunChange, weight?: Weight): Result;
  update(id: string, change: Partial<Omit<StoredRun, 'phase'>>, weight?: Weight): Result;
  subscribe(listener: (run: StoredRun) => void): Unsubscribe;
  events: EventLog;
  attachments: Attachments;
  sessions: Memos;
  makes: Memos;
  /** By the digest of its prompt, what was chosen for an errand that was sent from here and has not come back yet. */
  startChoices: Memos;
  /** Leaves nothing of a conversation on disk but the ids of its runs. It is refused while one of them is open. */
  erase(conversation: string): Result;
  /** A server may hand such a run over again, and it must not run a second time. */
  wasErased(id: string): boolean;
  /** Leaves no trace on disk of the ended runs, but for answers that the server does not have. */
  forgetEnded(): void;
  close(): void;
}

/** An open run still needs something of this computer: to be run, followed or reported. */
const isOpen = ({ phase }: StoredRun): boolean => phase.name !== 'ended';
const summaryOf = (run: StoredRun): RunSummary => runSummarySchema.parse(describeRun(run));

export function openJournal(workspaceFolder: string, log: Log, onEvents: (id: string) => void = noop): Journal {
  const file = join(workspaceFolder, 'errands.db');
  const isNew = !existsSync(file);
  const database = openDatabase(file, JOURNAL_MIGRATIONS, { isOnlyCopy: true });
  const readRuns = (where: string, ...values: string[]): StoredRun[] =>
    database.isOpen() ? database.json(RECORDS, `WHERE ${where}`, ...values) : [];
  const inMemory = new Map(readRuns('open ORDER BY position').map((run) => [run.id, run]));
  const changes = createStore<{ run?: StoredRun }>(() => ({}));

  function write(weight: Weight, work: () => void): Result {
    try {
      database.transaction(work, weight);
      return success();
    } catch (thrown) {
      log.error('errand journal not written', { code: (thrown as { errcode?: number }).errcode });
      return failure('disk', `This computer cannot write its errand journal (${messageOf(thrown)}).`);
    }
  }

  function add(run: StoredRun, weight: Weight = 'durable'): Result {
    const summary = summaryOf(run);
    // An answer that exists nowhere else outlives the history's limit until the user has seen it.
    const spared = isOpen(run) || (summary.delivery === 'undelivered' && !run.seen);
    const written = write(weight, () => {
      database.run(
        `
          INSERT INTO runs (id, open, spared, summary, record) VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
          SET open = excluded.open, spared = excluded.spared, summary = excluded.summary, record = excluded.record
        `,
        run.id,
        Number(isOpen(run)),
        Number(spared),
        JSON.stringify(summary),
        JSON.stringify(run),
      );
      database.run(FORGET_OLDEST);
    });
    if (isOpen(run) || !written.ok) inMemory.set(run.id, run);
    else inMemory.delete(run.id);
    changes.setState({ run });
    return written;
  }

  function memos(table: string, kept: number, weight: Weight): Memos {
    return {
      get: (key) =>
        database.isOpen() ? database.value<string>(`SELECT value FROM ${table} WHERE key = ?`, key) : undefined,
      set(key, value) {
        return write(weight, () => {
          database.run(`INSERT OR REPLACE INTO ${table} VALUES (?, ?)`, key, value);
          database.run(
            `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} ORDER BY rowid DESC LIMIT -1 OFFSET ${kept})`,
          );
        });
      },
    };
  }

  const get = (id: string): StoredRun | undefined => inMemory.get(id) ?? readRuns('id = ?', id)[0];
  const events = openEventLog({ database, write: (work) => write('light', work), onGrown: onEvents });
  const erased = memos('erased', KEPT.memos, 'durable');

  function list(conversation?: string): RunSummary[] {
    const [where, ...values] = conversation === undefined ? [''] : [IN_CONVERSATION, conversation];
    const stored = database.isOpen() ? database.json(SUMMARIES, `${where} ORDER BY position`, ...values) : [];
    const current = [...inMemory.values()]
      .filter((run) => conversation === undefined || conversationOf(run) === conversation)
      .map(summaryOf);
    return [...new Map([...stored, ...current].map((run) => [run.id, run])).values()].reverse();
  }

  function erase(conversation: string): Result {
    const runs = list(conversation).flatMap(({ id }) => get(id) ?? []);
    if (runs.some(({ phase }) => phase.name === 'reporting'))
      return failure('notNow', 'The server does not have the answer of this errand yet, so it cannot be deleted.');
    if (runs.some(isOpen)) return failure('notNow', 'This errand has not ended. Stop it first.');
    events.flush();
    const written = write('durable', () => {
      for (const { id } of runs) {
        database.run('DELETE FROM runs WHERE id = ?', id);
        erased.set(id, '');
      }
      database.run('DELETE FROM sessions WHERE key ->> 0 = ?', conversation);
    });
    if (!written.ok) return written;
    for (const { id } of runs) inMemory.delete(id);
    for (const run of runs) changes.setState({ run });
    const [thrown] = attempt(database.eraseDeleted);
    return thrown
      ? failure('disk', `The errand is deleted, but its text may stay on disk (${messageOf(thrown)}).`)
      : written;
  }

  return {
    isNew,
    get,
    add,
    advance(id, change, weight) {
      const run = get(id);
      const next = run && transition(run.phase, change);
      if (!next) return failure('notNow', 'The errand has moved on.');
      // A step is never on disk without what led to it.
      events.flush();
      const hasEnded = next.phase.name === 'reporting' || next.phase.name === 'ended';
      return add(
        { ...run, ...next, endedAt: run.endedAt ?? (hasEnded ? new Date().toISOString() : undefined) },
        weight,
      );
    },
    update(id, change, weight) {
      const run = get(id);
      return run ? add({ ...run, ...change }, weight) : failure('notFound', 'That errand is no longer in the history.');
    },
    openRuns: () => [...inMemory.values()].filter(isOpen),
    list,
    erase,
    wasErased: (id) => erased.get(id) !== undefined,
    subscribe: (listener) => changes.subscribe(({ run }) => run && listener(run)),
    events,
    attachments: openAttachments(database),
    sessions: memos('sessions', KEPT.memos, 'light'),
    makes: memos('makes', KEPT.memos, 'durable'),
    startChoices: memos('startChoices', KEPT.memos, 'durable'),
    forgetEnded() {
      database.exec(FORGET_ENDED);
      database.eraseDeleted();
    },
    close() {
      events.flush();
      database.close();
    },
  };
}
