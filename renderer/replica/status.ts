import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Store } from './store/store.ts';
import { isReadingOwn } from './sync/own-listing.ts';
import type { Sync } from './sync/sync.ts';

export function describeStatus(store: Store, sync: Sync, atoms: number): ReplicaStatus {
  const { cursor } = store.savedProgress;
  const problem = sync.problem();
  return {
    state: problem ? 'offline' : sync.isLive() ? 'live' : 'loading',
    atoms,
    cursor,
    hasOwnAtoms: cursor !== null && !isReadingOwn(store.jobs),
    isSearchable: store.progress.indexedAt >= 0,
    isReady: sync.isReady(),
    isRereading: store.progress.reread !== undefined,
    jobsLeft: store.jobs.size,
    setAside: store.progress.setAside.length,
    ...(problem && { problem: problem.error, offlineSince: store.progress.heardAt }),
  };
}
