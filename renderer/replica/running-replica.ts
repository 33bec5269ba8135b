import { throttle } from 'es-toolkit';
import type { Transport } from '#shared/http/transport.ts';
import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import { type DeletedAtom, toDeletedAtom } from '#shared/outbox/deleted.ts';
import { canWrite } from '#shared/worklyn/atom.ts';
import type { Changes } from '#shared/worklyn/replica-reader.ts';
import type { IndexHost } from './search/index-host.ts';
import { createIndexer, type Indexer } from './search/indexer.ts';
import { describeStatus } from './status.ts';
import { DamagedStoreError, type Store } from './store/store.ts';
import { serverNow } from './sync/context.ts';
import { isReadingOwn } from './sync/own-listing.ts';
import { planSweep } from './sync/plan.ts';
import { type Sync, type SyncOptions, type SyncTimings, startSync } from './sync/sync.ts';
import { Overlay } from './view/overlay.ts';
import type { PendingEdits } from './view/pending-edits.ts';
import { createReleaser, type Releaser } from './view/release.ts';
import { createView, type View } from './view/view.ts';

/** Timers hold 32 bits, and stand still while the computer sleeps. */
const LONGEST_EXPIRY_WAIT_MS = 600_000;
const QUIET_NOTICES = 3;
/** More are a page of a catch-up, which the screen should not slow by drawing each one. */
const MAX_CHANGES_SHOWN_AT_ONCE = 100;
const CATCH_UP_REDRAW_MS = 1000;
const MANY_ATOMS = 2000;

export interface Timings extends SyncTimings {
  /** The least time between two notices of status, or of what listings have brought. */
  noticeMs: number;
  /** From a change to indexing and compaction, so that many share one start of the index. */
  upkeepMs: number;
  /** From the last search to ending the index's worker. */
  searchRestMs: number;
  /** The least time between two reads of `shared=true` that looking at that list causes. */
  sharedMs: number;
}

export type Notice =
  | { type: 'status'; status: ReplicaStatus }
  | { type: 'change'; changes: Changes }
  | { type: 'messages'; oldestAt: number }
  | { type: 'deleted'; atoms: DeletedAtom[] }
  | { type: 'release'; keys: string[] };

export interface RunningOptions extends Pick<SyncOptions, 'pause' | 'keepLost'> {
  userId: string;
  transport: Transport;
  indexHost: IndexHost;
  edits: PendingEdits;
  timings: Timings;
  signal: AbortSignal;
  onNotice(notice: Notice): void;
  onFault(thrown: unknown): void;
}

/** All that runs on one opening of the store. */
export interface RunningReplica {
  view: View;
  sync: Sync;
  indexer: Indexer;
  releaser: Releaser;
  /** Tells of all that has changed on screen since the last notice. */
  announceChanges(): void;
}

export function runReplica(store: Store, options: RunningOptions): RunningReplica {
  const { userId, edits, timings, signal, onNotice, onFault } = options;
  const view = createView(store, new Overlay(store, edits, userId));
  const indexer = createIndexer(store.texts, options.indexHost, timings.searchRestMs, signal);
  let census = store.count(serverNow(store));
  let censusVersion = store.version;
  let awaitsFirstIndex = store.progress.indexedAt < 0;
  let quietNotices = 0;
  let expiryTimer: ReturnType<typeof setTimeout> | undefined;
  let holdTimer: ReturnType<typeof setTimeout> | undefined;

  function endHold(): void {
    clearTimeout(holdTimer);
    holdTimer = undefined;
    announceChanges();
  }

  function announceChanges(): void {
    view.takeChanges().then((changes) => changes.length > 0 && onNotice({ type: 'change', changes }), onFault);
  }

  function announceStatus(status: ReplicaStatus): void {
    // `live` also promises that a kill loses nothing; the commit publishes again.
    if (status.state === 'live' && !store.isSaved) return;
    // The read or two that a change or an opened atom calls for should not make the state flicker.
    if (status.state === 'loading' && quietNotices-- > 0) {
      publish();
      return;
    }
    quietNotices = status.state === 'live' ? QUIET_NOTICES : 0;
    onNotice({ type: 'status', status });
  }

  function watchExpiry(): void {
    clearTimeout(expiryTimer);
    if (census.nextExpiry === Infinity) return;
    const onTime = (): void => {
      if (serverNow(store) >= census.nextExpiry) {
        census = store.count(serverNow(store));
        onNotice({ type: 'change', changes: 'all' });
        sync.plan(() => planSweep(store));
      }
      publish();
    };
    expiryTimer = setTimeout(onTime, Math.min(census.nextExpiry - serverNow(store), LONGEST_EXPIRY_WAIT_MS));
  }

  const publish = throttle(
    () => {
      if (!holdTimer) announceChanges();
      releaser.update();
      if (censusVersion !== store.version) census = store.count(serverNow(store));
      censusVersion = store.version;
      watchExpiry();
      announceStatus(describeStatus(store, sync, census.atoms));
    },
    timings.noticeMs,
    { signal },
  );

  /** A search reports what is wrong with the index. Browsing and syncing go on without it. */
  function onIndexFault(thrown: unknown): void {
    if (thrown instanceof DamagedStoreError) onFault(thrown);
  }

  async function keepUp(): Promise<void> {
    if (store.progress.cursor === null || isReadingOwn(store.jobs)) return;
    await store.commit();
    const saved = store.texts.saved();
    const { nextSerial, retiredCount } = saved;
    if (store.progress.indexedAt !== nextSerial + retiredCount) await indexer.catchUp().catch(onIndexFault);
    sync.plan(() => {
      store.progress.indexedAt = nextSerial + retiredCount;
      publish();
    });
    await store.compact(saved);
    await store.commit();
    // A `live` that came while the compaction was unsaved has been held back.
    publish();
    store.shown.rest();
  }
  const upkeep = throttle(() => keepUp().catch(onFault), timings.upkeepMs, { signal, edges: ['trailing'] });

  const releaser = createReleaser({
    store,
    edits,
    plan: (change) => sync.plan(change),
    onRelease(keys) {
      onNotice({ type: 'release', keys });
      announceChanges();
    },
  });

  const sync = startSync({
    ...options,
    store,
    isMadeHere: (id) => edits.creates(id),
    appliedEdits: () => edits.applied(),
    onAtHead: releaser.onAtHead,
    onCaughtUp() {
      if (holdTimer) endHold();
      publish.flush();
    },
    onProgress(batch) {
      if (signal.aborted) return;
      if (batch) {
        if (batch.changes.length <= MAX_CHANGES_SHOWN_AT_ONCE) endHold();
        else holdTimer ??= setTimeout(endHold, CATCH_UP_REDRAW_MS);
        const times = batch.changes.flatMap(({ atom }) => (atom?.type === 'message' ? Date.parse(atom.created) : []));
        if (times.length > 0) onNotice({ type: 'messages', oldestAt: times.reduce((a, b) => Math.min(a, b)) });
        const atoms = batch.changes.flatMap(({ atom }) =>
          atom?.deleted && canWrite(atom.role) ? toDeletedAtom(atom, Date.parse(atom.updated)) : [],
        );
        if (atoms.length > 0) onNotice({ type: 'deleted', atoms });
      }
      // Later pages of a first sync change little on screen but the counts.
      if (!batch && awaitsFirstIndex && census.atoms > MANY_ATOMS)
        holdTimer ??= setTimeout(endHold, CATCH_UP_REDRAW_MS);
      if (!store.isSaved) upkeep();
      publish();
      if (isReadingOwn(store.jobs)) awaitsFirstIndex = true;
      else if (awaitsFirstIndex && store.progress.cursor !== null) {
        awaitsFirstIndex = false;
        publish.flush();
        keepUp().catch(onFault);
      }
    },
  });

  signal.addEventListener('abort', () => {
    clearTimeout(expiryTimer);
    clearTimeout(holdTimer);
  });
  upkeep();
  publish();
  return { view, sync, indexer, releaser, announceChanges };
}
