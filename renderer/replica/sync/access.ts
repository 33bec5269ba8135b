import { compact } from 'es-toolkit';
import type { Key, Store } from '../store/store.ts';
import { heldOf, type SyncContext, spoilPages, touch } from './context.ts';
import { dropJobsOf, planCheck, planShared, planSweep } from './plan.ts';

/** Others' atoms below this one stay on screen, but must be found again. */
export function doubtBelow(store: Store, key: Key): void {
  const others = [...store.below(key)].filter((each) => !store.get(each)?.isOwn);
  others.forEach(store.doubt);
  if (others.length > 0) planSweep(store);
}

/** Removes an atom and all that was read through it, and asks about those that may still be readable another way. */
export async function withdraw(context: SyncContext, id: string, reason: 'deleted' | 'gone'): Promise<void> {
  const { store } = context;
  const root = store.keyOf(id);
  const below = store.below(root);
  const certain = reason === 'deleted' ? store.below(root, { withMembers: false }) : new Set<Key>();
  certain.add(root);
  const uncertain = compact(await store.read([...below.difference(certain)]));
  const ownIds = new Set(uncertain.filter(({ id }) => heldOf(store, id)?.isOwn).map(({ id }) => id));

  const removed = [...below.union(certain)];
  if (removed.some((key) => !store.get(key)?.isOwn)) spoilPages(context);
  dropJobsOf(store, id);
  // What someone has deleted on purpose is not lost.
  if (reason === 'deleted') certain.forEach(store.baseline.forget);
  for (const key of removed) {
    touch(context, key);
    store.remove(key);
  }
  for (const { id, parent, parents = [] } of uncertain) {
    const isTopOfOwn = ownIds.has(id) && !ownIds.has(parent ?? '');
    if (isTopOfOwn || [parent, ...parents].some((way) => heldOf(store, way))) planCheck(store, id);
    else dropJobsOf(store, id);
  }
  if (reason === 'gone' || uncertain.length > 0) planShared(store);
  planSweep(store);
}
