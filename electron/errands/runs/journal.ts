import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createStore } from 'zustand/vanilla';
import { type Activity, activitySchema, type RunSummary, runSummarySchema } from '#shared/ipc/errands.ts';
import { parseJson } from '#shared/parse-json.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { Log, Unsubscribe } from '../../services.ts';
import { openDatabase, type Weight } from '../../storage/database.ts';
import { isOpen, type StoredRun, storedRunSchema } from './stored-run.ts';

export const KEPT = { runs: 1000, activities: 200, memos: 5000 };

const SCHEMA = `
  CREATE TABLE runs (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    open INTEGER NOT NULL, spared INTEGER NOT NULL, summary TEXT NOT NULL, record TEXT NOT NULL
  );
  CREATE INDEX open_runs ON runs (position) WHERE open;
  CREATE TABLE activities (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE sessions (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE makes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
`;

const FORGET_OLDEST = `DELETE FROM runs WHERE position <= (SELECT max(position) FROM runs) - ${KEPT.runs} AND NOT spared`;
const FORGET_ENDED = `
  DELETE FROM runs WHERE NOT open AND record ->> 'delivery' IS NOT 'undelivered';
  DELETE FROM activities WHERE key NOT IN (SELECT id FROM runs);
  DELETE FROM sessions;
  DELETE FROM makes;
`;

const RECORDS = { table: 'runs', column: 'record', schema: storedRunSchema };
const SUMMARIES = { table: 'runs', column: 'summary', schema: runSummarySchema };

/** A table of texts that forgets the least recently written. */
export interface Memos {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
}

/** One workspace's runs, on disk. A change that the disk refuses still holds in memory, so an answer is still sent. */
export interface Journal {
  /** It was made just now: this computer has not worked for the workspace before. */
  isNew: boolean;
  get(id: string): StoredRun | undefined;
  /** Oldest first. */
  openRuns(): StoredRun[];
  /** Newest first. */
  list(): RunSummary[];
  add(run: StoredRun, weight?: Weight): Result;
  update(id: string, change: Partial<StoredRun>, weight?: Weight): Result;
  subscribe(listener: (run: StoredRun) => void): Unsubscribe;
  activityOf(id: string): Activity;
  saveActivity(id: string, activity: Activity): void;
  sessions: Memos;
  makes: Memos;
  /** Leaves no trace on disk of the ended runs, but for answers that the server does not have. */
  forgetEnded(): void;
  close(): void;
}

export function openJournal(workspaceFolder: string, log: Log): Journal {
  const file = join(workspaceFolder, 'errands.db');
  const isNew = !existsSync(file);
  const database = openDatabase(file, [SCHEMA]);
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
    const summary = JSON.stringify(runSummarySchema.parse(run));
    // An answer that exists nowhere else outlives the history's limit until the user has seen it.
    const spared = isOpen(run) || (run.delivery === 'undelivered' && !run.seen);
    const written = write(weight, () => {
      database.run(
        `
          INSERT INTO runs (id, open, spared, summary, record) VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
          SET open = excluded.open, spared = excluded.spared, summary = excluded.summary, record = excluded.record
        `,
        run.id,
        Number(isOpen(run)),
        Number(spared),
        summary,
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
        write(weight, () => {
          database.run(`INSERT OR REPLACE INTO ${table} VALUES (?, ?)`, key, value);
          database.run(
            `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} ORDER BY rowid DESC LIMIT -1 OFFSET ${kept})`,
          );
        });
      },
    };
  }

  const get = (id: string): StoredRun | undefined => inMemory.get(id) ?? readRuns('id = ?', id)[0];
  const activities = memos('activities', KEPT.activities, 'light');
  return {
    isNew,
    get,
    add,
    update(id, change, weight) {
      const run = get(id);
      return run ? add({ ...run, ...change }, weight) : failure('notFound', 'That errand is no longer in the history.');
    },
    openRuns: () => [...inMemory.values()].filter(isOpen),
    list() {
      const stored = database.isOpen() ? database.json(SUMMARIES, 'ORDER BY position') : [];
      const current = [...inMemory.values()].map((run) => runSummarySchema.parse(run));
      return [...new Map([...stored, ...current].map((run) => [run.id, run])).values()].reverse();
    },
    subscribe: (listener) => changes.subscribe(({ run }) => run && listener(run)),
    activityOf: (id) => parseJson(activities.get(id) ?? '', activitySchema) ?? { steps: [], nextLine: 0 },
    saveActivity: (id, activity) => activities.set(id, JSON.stringify(activity)),
    sessions: memos('sessions', KEPT.memos, 'light'),
    makes: memos('makes', KEPT.memos, 'durable'),
    forgetEnded() {
      database.exec(FORGET_ENDED);
      database.eraseDeleted();
    },
    close: () => database.close(),
  };
}
