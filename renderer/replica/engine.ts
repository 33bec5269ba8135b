import { noop, throttle } from 'es-toolkit';
import { digestsOf } from '#shared/outbox/deleted.ts';
import type { Edit, PendingChange, PendingSnapshot } from '#shared/outbox/edit.ts';
import { writesOf } from '#shared/outbox/text-writes.ts';
import type { ReplicaReader } from './api.ts';
import { exportAtoms, type WriteLines } from './export.ts';
import type { RunningReplica, Timings } from './running-replica.ts';
import { search } from './search/search.ts';
import type { Store } from './store/store.ts';
import { type SupervisorOptions, superviseStore } from './supervisor.ts';
import { planOpened, planShared } from './sync/plan.ts';
import { PendingEdits } from './view/pending-edits.ts';
import { getDetail, getMany, type View } from './view/view.ts';

export const TIMINGS: Timings = {
  idleMs: 45_000,
  backoff: { firstMs: 250, longestMs: 10_000 },
  noticeMs: 250,
  upkeepMs: 10_000,
  searchRestMs: 20_000,
  sharedMs: 30_000,
};

/** A search waits for the index to take in this many atoms. With more to go it answers from what is there. */
const MAX_ATOMS_TO_AWAIT = 2000;

export interface Engine extends ReplicaReader {
  /** Shows edits that are on their way to the outbox, and gives them back with their `baseCursor` or `seen`. */
  stage(edits: Edit[]): Promise<Edit[]>;
  unstage(keys: string[]): void;
  applyPending(change: PendingChange): Promise<void>;
  reconnect(): Promise<void>;
  exportAtoms(write: WriteLines): Promise<void>;
}

export type EngineOptions = Omit<SupervisorOptions, 'edits'> & { pending: PendingSnapshot };

async function withBaseCursor(store: Store, edit: Edit): Promise<Edit> {
  const key = store.keyOf(edit.patch.id);
  const baseCursor = store.progress.cursor;
  if (!edit.base || baseCursor === null || store.get(key)?.isDoubted) return edit;
  const [atom] = await store.read([key]);
  const { name = atom?.name ?? '', content = atom?.content ?? '' } = edit.base;
  if (!atom || name !== (atom.name ?? '') || content !== (atom.content ?? '')) return edit;
  const baseWrites = { name: writesOf(atom, 'name'), content: writesOf(atom, 'content') };
  return { ...edit, baseCursor, baseWrites, baseUpdated: Date.parse(atom.updated) };
}

async function withSeen(view: View, edit: Edit): Promise<Edit> {
  const { store } = view;
  const seen = await view.look(async ({ tree }) => ({
    cursor: store.progress.cursor ?? undefined,
    digests: digestsOf(await tree(store.keyOf(edit.patch.id))),
  }));
  return { ...edit, seen };
}

/** The replica of one workspace. It runs in a worker, and needs no window. */
export function createEngine(options: EngineOptions): Engine {
  const edits = new PendingEdits();
  edits.load(options.pending);
  const withReplica = superviseStore({ ...options, edits });
  const announce = (): void => void withReplica(({ announceChanges }) => announceChanges());
  // The feed need not tell of a share, or a revoke, that leaves the account's role as it was.
  const refreshShared = throttle(
    ({ view, sync }: RunningReplica) => sync.plan(() => planShared(view.store)),
    options.timings.sharedMs,
    { edges: ['leading'] },
  );
  let isIndexing = false;

  /** Gives whether the index has all that the store has. */
  async function updateIndex({ view, indexer }: RunningReplica): Promise<boolean> {
    if (!view.store.isSaved) await view.store.commit();
    if ((await indexer.countBehind()) <= MAX_ATOMS_TO_AWAIT) return indexer.catchUp().then(() => true);
    if (isIndexing) return false;
    isIndexing = true;
    const onEnd = (): void => {
      isIndexing = false;
    };
    // If it fails, so will the next search, which says why.
    indexer
      .catchUp()
      .finally(onEnd)
      .then(() => options.onNotice({ type: 'change', changes: 'all' }), noop);
    return false;
  }

  return {
    list: (query) =>
      withReplica((running) => {
        if (query.source.kind === 'shared') refreshShared(running);
        return running.view.look(({ list }) => list(query));
      }),
    getMany: (ids) => withReplica(({ view }) => getMany(view, ids)),
    detail: (id) => withReplica(({ view }) => getDetail(view, id)),
    search: (query) =>
      withReplica(async (running) => {
        const isComplete = await updateIndex(running);
        return { hits: await search(running.view, running.indexer, query), isComplete };
      }),
    prepareSearch: () => withReplica(async (running) => void (await updateIndex(running))),
    prioritize: (id) =>
      withReplica(({ view, sync }) => {
        if (!edits.creates(id)) sync.plan(() => planOpened(view.store, id));
      }),

    stage(staged) {
      edits.stage(staged);
      announce();
      return withReplica(({ view }) =>
        Promise.all(
          staged.map((edit) => (edit.patch.set?.deleted ? withSeen(view, edit) : withBaseCursor(view.store, edit))),
        ),
      );
    },
    unstage(keys) {
      edits.unstage(keys);
      if (edits.changedIds.size > 0) announce();
    },
    applyPending(change) {
      edits.apply(change);
      announce();
      return withReplica(({ releaser }) => releaser.update());
    },
    readAgain: () => withReplica(({ sync }) => sync.readAgain()),
    reconnect: () => withReplica(({ sync }) => sync.reconnect()),
    exportAtoms(write) {
      let tries = 0;
      return withReplica(({ view }) => {
        if (tries++ > 0) throw new Error('the offline copy had to be repaired. Try again once it has synced.');
        return exportAtoms(view, write);
      });
    },
  };
}
