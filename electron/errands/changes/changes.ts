import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { noop } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { ChangesScope, ChangesView, UndoOutcome, UndoRequest } from '#shared/ipc/changes.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { inheritable } from '../../agents/environment.ts';
import type { AgentQueue } from '../../agents/queue.ts';
import type { Log, Unsubscribe } from '../../services.ts';
import type { ChangesContext } from './context.ts';
import { type ChangeRecord, openRecords, type RecordKey, recordsInScope } from './records.ts';
import { listForAsker } from './short-list.ts';
import { openSpace, type SpaceOptions } from './space.ts';
import type { Before } from './turns.ts';
import { findNews, type News } from './undo/news.ts';

// The parts that run git are loaded when first needed, to keep execa off the start-up path.

const BUSY = failure('busy', 'An agent is working in this folder. Stop it, or wait for it, and then undo.');

type RecordedTurn = Pick<ChangeRecord, 'workspaceId' | 'id' | 'conversation' | 'folder'>;

/** What errands changed in their folders, for all workspaces. */
export interface Changes extends Pick<ChangesContext, 'records' | 'space'> {
  /** Takes the snapshot before a turn. The caller holds the folder. It never rejects: a failure is shown on the page. */
  begin(turn: RecordedTurn, signal: AbortSignal): Promise<void>;
  /** Takes the one after it, also after a restart, and gives the list for the asker. It never rejects. */
  finish(turn: RecordKey, agentGone?: Promise<unknown>): Promise<string>;
  newsFor(turn: RecordedTurn): News | undefined;
  view(scope: ChangesScope): Promise<ChangesView | undefined>;
  read(scope: ChangesScope, oids: string[]): Promise<Result<Buffer[]>>;
  undo(request: ChangesScope & UndoRequest): Promise<Result<UndoOutcome>>;
  /** Erases all that belongs to other runs than these. `withCaches` is for when the user asked to erase. */
  forgetAllBut(workspaceId: string, runIds: string[], options: { withCaches: boolean }): Promise<void>;
  /** Resolves once the undos that a crash cut short are finished, and all tidying is done. */
  settled(): Promise<unknown>;
  subscribe(listener: (conversation: string) => void): Unsubscribe;
}

export interface ChangesOptions extends SpaceOptions {
  profile: string;
  home: string;
  env: NodeJS.ProcessEnv;
  queue: Pick<AgentQueue, 'occupy' | 'isTaken'>;
  log: Log;
}

export function openChanges({ profile, home, env, queue, log, ...limits }: ChangesOptions): Changes {
  const saved = createStore<{ conversation: string }>(() => ({ conversation: '' }));
  const records = openRecords(profile, ({ conversation }) => saved.setState({ conversation }));
  const space = openSpace(records, limits);
  const context: ChangesContext = { profile, home, env: inheritable(env), records, space };
  const underWay = new Map<string, Promise<Before | undefined>>();
  const chores = new Set<Promise<unknown>>();
  const logFailure = (thrown: unknown): undefined =>
    void log.error('changes not recorded', { code: (thrown as NodeJS.ErrnoException).code });

  function inBackground(work: Promise<unknown>): Promise<void> {
    const chore: Promise<void> = work.then(noop, logFailure).finally(() => chores.delete(chore));
    chores.add(chore);
    return chore;
  }

  async function holding<Value>(folder: string, work: () => Promise<Value>): Promise<Value> {
    const release = queue.occupy(folder);
    return work().finally(release);
  }

  async function attempt<Value>(work: () => Promise<Value>): Promise<Result<Value>> {
    return work().then(
      (value) => success(value),
      (thrown) => failure('failed', messageOf(thrown)),
    );
  }

  async function takeBefore(turn: RecordedTurn, signal: AbortSignal): Promise<Before | undefined> {
    const empty = { changes: [], files: [], uncovered: [], reverts: [] };
    const record: ChangeRecord = { ...turn, ...empty, kind: 'turn', at: Date.now(), isOpen: true };
    records.save(record);
    const taken = await attempt(async () => (await import('./turns.ts')).snapshotBefore(context, record, signal));
    if (taken.ok) return taken.value;
    const problem = `No snapshot was taken, so this turn’s changes cannot be shown or undone. ${taken.error}`;
    records.save({ ...record, isOpen: false, problem: signal.aborted ? undefined : problem });
    rmSync(records.folderOf(turn), { recursive: true, force: true });
    if (!signal.aborted) space.dropCache(turn.folder);
    return undefined;
  }

  async function takeAfter(key: RecordKey, agentGone?: Promise<unknown>): Promise<string> {
    const turn = records.get(key);
    const taking = underWay.get(records.folderOf(key));
    underWay.delete(records.folderOf(key));
    if (turn?.isOpen) {
      await holding(turn.folder, async () => {
        const [before, { snapshotAfter }] = await Promise.all([taking, import('./turns.ts'), agentGone]);
        if (before || !taking) await snapshotAfter(context, turn, before);
      });
      void inBackground(space.measureCache(turn.folder).then(space.trim));
    }
    const { files = [], repository } = records.get(key) ?? {};
    return listForAsker(files, repository?.notes ?? []);
  }

  async function recover(): Promise<unknown> {
    if (records.isUnused()) return;
    rmSync(join(records.home, 'temporary'), { recursive: true, force: true });
    const finishing = records
      .where("open AND kind = 'undo'")
      .map((undo) => holding(undo.folder, async () => (await import('./undo/undo.ts')).carryOutUndo(context, undo)));
    return Promise.all(finishing);
  }
  void inBackground(recover());

  return {
    records,
    space,
    async begin(turn, signal) {
      const taking = takeBefore(turn, signal).catch(logFailure);
      underWay.set(records.folderOf(turn), taking);
      await taking;
    },
    finish: async (key, agentGone) => (await takeAfter(key, agentGone).catch(logFailure)) ?? '',
    newsFor: (turn) => findNews(records, turn),
    view: async (scope) => (records.isUnused() ? undefined : (await import('./view.ts')).viewChanges(context, scope)),
    read: (scope, oids) => attempt(async () => (await import('./view.ts')).readStored(context, scope, oids)),
    async undo(request) {
      const folder = recordsInScope(records.inConversation(request), request.id)[0]?.folder;
      if (!folder) return failure('notFound', 'These changes are no longer in the history.');
      if (queue.isTaken(folder)) return BUSY;
      const undoing = attempt(() =>
        holding(folder, async () => (await import('./undo/undo.ts')).undoChanges(context, request)),
      );
      void inBackground(undoing.then(space.trim));
      return undoing;
    },
    forgetAllBut: async (workspaceId, runIds, options) =>
      records.isUnused() ? undefined : inBackground(space.forgetAllBut(workspaceId, runIds, options)),
    settled: () => Promise.all(chores),
    subscribe: (listener) => saved.subscribe(({ conversation }) => listener(conversation)),
  };
}
