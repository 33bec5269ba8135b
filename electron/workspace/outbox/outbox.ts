import { join } from 'node:path';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { createBackoff } from '#shared/http/backoff.ts';
import type { PendingChange, PendingSnapshot } from '#shared/outbox/edit.ts';
import { checkMessage, type DraftMessage } from '#shared/outbox/message.ts';
import type { OutboxCounts } from '#shared/outbox/unsent.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { Workspace } from '../../connections/workspace.ts';
import { reportsOf } from '../../storage/set-aside.ts';
import type { WorkspaceFiles } from '../files/workspace-files.ts';
import { type CrossingWatch, watchCrossings } from './crossings.ts';
import { discardItems } from './discard.ts';
import { enqueueEdits, enqueueMessage, enqueueOnce, type NewEdit } from './enqueue.ts';
import { asNewTry, type Item, isUnsent, stagedIdsOf, toPending } from './item.ts';
import { startLane } from './lane.ts';
import { createPushStep } from './push.ts';
import type { QueueWriter } from './queue.ts';
import { openRecentlyDeleted, type RecentlyDeleted } from './recently-deleted.ts';
import { canSaveAsNew, saveAsNew } from './save-as-new.ts';
import type { Settled } from './settle.ts';
import { type OutboxStore, openOutboxStore } from './store.ts';
import { supersession } from './supersede.ts';
import { createTransferStep } from './transfer.ts';

export interface OutboxOptions {
  workspace: Pick<Workspace, 'folder' | 'signal' | 'transport' | 'onReconnect'>;
  files: Pick<WorkspaceFiles, 'staging' | 'cache' | 'upload'>;
  timing?: Parameters<typeof createBackoff>[0];
  /** How long after a write its text is checked for a crossing. */
  checksMs?: number[];
  onPending(change: PendingChange): void;
  onRenamed(was: string, id: string): void;
  onRefused(items: Item[]): void;
}

/** One workspace's outbox. It lives in that workspace's folder and knows only that workspace's transport. */
export interface Outbox {
  store: OutboxStore;
  counts: StoreApi<OutboxCounts>;
  deleted: RecentlyDeleted;
  queue(edits: NewEdit[]): Result;
  /** Queues each group whose key has never been queued before. */
  queueOnce(groups: { key: string; edits: NewEdit[] }[]): Result;
  queueMessage(key: string, message: DraftMessage): Result;
  pending(): PendingSnapshot;
  release(keys: string[]): Result;
  /** Also ends any wait after a failure. */
  retry(keys: string[]): Result;
  discard(keys: string[]): Result;
  saveAsNew(key: string): Result<string>;
  dismissConflict(id: number): Result;
  holdsOwnEdits: CrossingWatch['holdsOwnEdits'];
  /** The bytes of a file atom that the server does not have yet. */
  stagedPathOf(atomId: string): string | undefined;
  /** Resolves once the workspace's signal has aborted and the store is shut. */
  closed: Promise<void>;
}

function count({ queue, history }: OutboxStore): OutboxCounts {
  return { unsent: queue.tally.unsent, refused: queue.tally.refused, conflicts: history.countConflicts() };
}

export function openOutbox({
  workspace,
  files,
  timing,
  checksMs,
  onPending,
  onRenamed,
  onRefused,
}: OutboxOptions): Outbox {
  const { signal } = workspace;
  const { staging, cache, upload } = files;
  const store = openOutboxStore(workspace.folder);
  const { queue } = store;
  const deleted = openRecentlyDeleted(workspace.folder, queue);
  const counts = createStore(() => count(store));
  // A file whose item was lost to damage stays until the user has seen the notice.
  if (reportsOf(join(workspace.folder, 'outbox.sqlite')).length === 0)
    staging.keepOnly(new Set(queue.items.values().filter(isUnsent).flatMap(stagedIdsOf)));

  const onSettled = ({ applied, renames }: Settled): void => {
    for (const [was, id] of renames) onRenamed(was, id);
    for (const { item, atom } of applied) {
      if (item.stagedId) cache.adopt({ id: atom.id, version: atom.updated }, staging.pathOf(item.stagedId));
    }
  };
  const transport = workspace.transport('app');
  const problems: (string | undefined)[] = [];
  const lanes = [
    createPushStep({ store, transport, signal, onSettled }),
    createTransferStep({ store, staging, transport, upload, signal }),
  ].map((step, index) =>
    startLane({
      step,
      signal,
      backoff: createBackoff(timing),
      onProblem(problem) {
        if (problems[index] === problem) return;
        problems[index] = problem;
        counts.setState({ problem: problems.find(Boolean) });
      },
    }),
  );
  const crossings = watchCrossings({ store, transport, signal, backoff: createBackoff(timing), checksMs });
  const hurry = (): void => {
    for (const lane of lanes) lane.hurry();
  };
  workspace.onReconnect(hurry);

  let revision = 0;
  queue.onChange(({ put, removed, refused }) => {
    const removedKeys = [...removed, ...refused].map(({ key }) => key);
    onPending({ revision: ++revision, put: put.flatMap(toPending), removedKeys });
    counts.setState(count(store));
    if (refused.length > 0) onRefused(refused);
    for (const id of removed.flatMap(stagedIdsOf)) staging.remove(id);
    for (const lane of lanes) lane.wake();
  });

  const write = <Value>(work: (writer: QueueWriter) => Value): Result<Value> => {
    try {
      return success(queue.write(work));
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'ERR_SQLITE_ERROR') throw thrown;
      return failure('disk', `It could not be saved (${messageOf(thrown)}). Free some disk space, then try again.`);
    }
  };
  const save = (work: (writer: QueueWriter) => void): Result => write((writer) => void work(writer));

  const supersedeRefused = (items: Iterable<Item>): void => {
    if (queue.tally.refused === 0) return;
    for (const atomId of new Set([...items].flatMap((item) => (item.kind === 'edit' ? item.patch.id : [])))) {
      const work = supersession(queue, atomId);
      if (work) save(work);
    }
  };
  queue.onChange(({ put }) => supersedeRefused(put));
  supersedeRefused(queue.items.values());

  const itemsAt = (keys: string[]): Item[] => keys.flatMap((key) => queue.items.get(key) ?? []);

  return {
    store,
    counts,
    deleted,
    queue: (edits) => save((writer) => enqueueEdits(store, writer, edits)),
    queueOnce: (groups) => save((writer) => enqueueOnce(store, writer, groups)),
    queueMessage(key, message) {
      const checked = checkMessage(message);
      return checked.ok ? save((writer) => enqueueMessage(store, writer, key, message)) : checked;
    },
    pending: () => ({ revision, edits: [...queue.items.values().flatMap(toPending)] }),
    release: (keys) =>
      save((writer) => {
        for (const item of itemsAt(keys)) if (!isUnsent(item)) writer.remove(item);
      }),
    retry(keys) {
      hurry();
      return save((writer) => {
        for (const item of itemsAt(keys)) {
          if (!item.refusal || item.refusal.isFinal) continue;
          writer.put(
            item.kind === 'edit' ? { ...asNewTry(item), isAnnounced: false } : { ...item, refusal: undefined },
          );
        }
      });
    },
    discard: (keys) => save((writer) => discardItems(store, writer, new Set(keys))),
    saveAsNew(key) {
      const item = queue.items.get(key);
      if (!item || !canSaveAsNew(item)) return failure('invalid', 'That change is no longer refused.');
      const name = item.kind === 'edit' ? deleted.find(item.patch.id)?.name : undefined;
      return write((writer) => saveAsNew(store, writer, item, name));
    },
    dismissConflict: (id) => save(() => store.history.dismissConflict(id)),
    holdsOwnEdits: crossings.holdsOwnEdits,
    stagedPathOf(atomId) {
      return queue.editsOf(atomId).filter(isUnsent).flatMap(stagedIdsOf).map(staging.pathOf)[0];
    },
    closed: Promise.all([...lanes, crossings].map(({ ended }) => ended)).then(() => {
      deleted.close();
      store.database.close();
    }),
  };
}
