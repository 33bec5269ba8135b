import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import { Flag } from './store/catalog.ts';
import type { Store } from './store/store.ts';
import { serverNow } from './sync/context.ts';
import { isReadingOwn } from './sync/own-listing.ts';
import type { Sync } from './sync/sync.ts';

export interface Census {
  atoms: number;
  /** By the server's clock. */
  nextExpiry: number;
}

export function takeCensus(store: Store): Census {
  const { size, rows } = store.catalog;
  const now = serverNow(store);
  const census = { atoms: 0, nextExpiry: Infinity };
  for (let row = 0; row < size; row++) {
    if (!(rows.flags[row]! & Flag.live) || rows.expires[row]! <= now) continue;
    census.atoms++;
    census.nextExpiry = Math.min(census.nextExpiry, rows.expires[row]!);
  }
  return census;
}

export function describeStatus(store: Store, sync: Sync, { atoms }: Census): ReplicaStatus {
  const { cursor } = store.committed.progress;
  const problem = sync.problem();
  return {
    state: problem ? 'offline' : sync.isLive() ? 'live' : 'loading',
    atoms,
    cursor,
    hasOwnAtoms: cursor !== null && !isReadingOwn(store.jobs),
    isSearchable: store.progress.indexedAt >= 0,
    isRereading: store.progress.reread !== undefined,
    jobsLeft: store.jobs.size,
    setAside: store.progress.setAside.length,
    ...(problem && { problem: problem.error, offlineSince: store.progress.heardAt }),
  };
}
