import { type Catalog, Flag } from '../store/catalog.ts';
import { Link } from '../store/links.ts';
import type { Store } from '../store/store.ts';
import { type SyncContext, spoilPages, touch } from './context.ts';
import { dropJobsOf, planCheck, planShared, planSweep } from './plan.ts';

/** The rows whose access may come through these keys: children, and others' members, at any depth. */
export function rowsBelow(catalog: Catalog, keys: readonly number[], { withMembers = true } = {}): Set<number> {
  const rows = new Set<number>();
  const visit = (key: number): void => {
    for (const row of catalog.linked(key, Link.child)) rows.add(row);
    if (withMembers) for (const row of catalog.linked(key, Link.member)) if (!catalog.has(row, Flag.own)) rows.add(row);
  };
  keys.forEach(visit);
  // A set's iterator also yields what is added meanwhile, once each, so cycles end.
  for (const row of rows) visit(catalog.rows.key[row]!);
  return rows;
}

/** Others' atoms below this one stay on screen, but must be found again. */
export function doubtBelow(store: Store, key: number): void {
  const rows = [...rowsBelow(store.catalog, [key])].filter((row) => !store.catalog.has(row, Flag.own));
  for (const row of rows) store.setFlag(row, Flag.doubted, true);
  if (rows.length > 0) planSweep(store);
}

/** Removes an atom and all that was read through it, and asks about those that may still be readable another way. */
export async function withdraw(context: SyncContext, id: string, reason: 'deleted' | 'gone'): Promise<void> {
  const { store } = context;
  const { catalog } = store;
  const key = catalog.keyOf(id);
  const root = catalog.find(key);
  const below = rowsBelow(catalog, [key]);
  const certain = reason === 'deleted' ? rowsBelow(catalog, [key], { withMembers: false }) : new Set<number>();
  if (root >= 0) certain.add(root);
  const uncertain = await store.readRows([...below.difference(certain)]);
  const ownIds = new Set(uncertain.filter(({ id }) => catalog.has(catalog.findId(id), Flag.own)).map(({ id }) => id));

  const removed = [...below.union(certain)];
  if (root < 0 || removed.some((row) => !catalog.has(row, Flag.own))) spoilPages(context);
  touch(context, key);
  dropJobsOf(store, id);
  // What someone has deleted on purpose is not lost.
  for (const row of reason === 'deleted' ? certain : []) {
    for (const version of catalog.links.all(catalog.rows.key[row]!, Link.self))
      store.setFlag(version, Flag.baseline, false);
  }
  for (const row of removed) {
    touch(context, catalog.rows.key[row]!);
    store.remove(row);
  }
  for (const { id, parent, parents = [] } of uncertain) {
    const isTopOfOwn = ownIds.has(id) && !ownIds.has(parent ?? '');
    if (isTopOfOwn || [parent, ...parents].some((way) => catalog.findId(way) >= 0)) planCheck(store, id);
    else dropJobsOf(store, id);
  }
  if (reason === 'gone' || uncertain.length > 0) planShared(store);
  planSweep(store);
}
