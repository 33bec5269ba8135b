import type { CallResult } from '#shared/http/call.ts';
import { failure, messageOf, success } from '#shared/result.ts';
import { type Catalog, Flag } from '../store/catalog.ts';
import { DamagedStoreError, type Reread } from '../store/database.ts';
import { Link } from '../store/links.ts';
import type { Store } from '../store/store.ts';
import { rowsBelow } from './access.ts';
import { type SyncContext, serverNow } from './context.ts';
import { findLost } from './find-lost.ts';
import { planCheck } from './plan.ts';

/** Rows that no held atom gives access to, so that a feed which names only roots could not tell of their loss. */
function findStrays(catalog: Catalog): number[] {
  const { target, kind, row: rowOf } = catalog.links.columns;
  const entrances = new Set(catalog.where((row) => catalog.has(row, Flag.live | Flag.shared)));
  // Siblings share their fate, so one stands for all.
  const orphanByParent = new Map<number, number>();
  for (let link = 0; link < catalog.links.size; link++) {
    const row = rowOf[link]!;
    if (!catalog.has(row, Flag.live) || kind[link] === Link.self || kind[link] === Link.referrer) continue;
    const holder = catalog.find(target[link]!);
    if (!catalog.has(row, Flag.own)) {
      if (catalog.has(holder, Flag.own)) entrances.add(row);
    } else if (holder < 0 && kind[link] === Link.child) orphanByParent.set(target[link]!, row);
  }
  const keys = [...entrances].map((row) => catalog.rows.key[row]!);
  const reached = rowsBelow(catalog, keys).union(entrances);
  const isUnreached = (row: number): boolean =>
    catalog.has(row, Flag.live) && !catalog.has(row, Flag.own) && !reached.has(row);
  return [...orphanByParent.values(), ...catalog.where(isUnreached)];
}

/** One that has atoms below it is kept, hidden, as their link to the root. */
function isExpiredLeaf(catalog: Catalog, row: number, now: number): boolean {
  return catalog.rows.expires[row]! <= now && rowsBelow(catalog, [catalog.rows.key[row]!]).size === 0;
}

/** Others' atoms that no listing named may still be readable. False when there are none to ask about. */
async function askAboutOthers(store: Store, reread: Reread): Promise<boolean> {
  const { catalog } = store;
  const rows = catalog.where((row) => catalog.has(row, Flag.live | Flag.doubted) && !catalog.has(row, Flag.own));
  for (const { id } of await store.readRows(rows)) planCheck(store, id);
  reread.hasAsked = true;
  return rows.length > 0;
}

/** Lets go of the baseline only once the main process has, on disk, all of it that the server lost. */
async function keepWhatWasLost(context: SyncContext, reread: Reread): Promise<CallResult<void>> {
  const { store } = context;
  const { catalog } = store;
  try {
    for await (const items of findLost(context, reread)) if (items.length > 0) await context.keepLost(items, false);
    await context.keepLost([], true);
  } catch (thrown) {
    if (thrown instanceof DamagedStoreError) throw thrown;
    return failure('store', `What the server has lost cannot be kept aside (${messageOf(thrown)}).`);
  }
  for (const row of catalog.where((row) => catalog.has(row, Flag.baseline))) {
    store.setFlag(row, Flag.baseline, false);
    if (catalog.find(catalog.rows.key[row]!) < 0) store.wipe(row);
  }
  store.progress.reread = undefined;
  return success();
}

/** Runs only after every listing has been read to its end, and the feed has been read past them. */
export async function sweep(context: SyncContext): Promise<CallResult<void>> {
  const { store } = context;
  const { catalog } = store;
  const { reread } = store.progress;
  if (reread && !reread.hasAsked && (await askAboutOthers(store, reread))) return success();
  const kept = reread ? await keepWhatWasLost(context, reread) : success();
  if (!kept.ok) return kept;
  store.jobs.end('sweep');
  for (const row of catalog.where((row) => catalog.has(row, Flag.live | Flag.own | Flag.doubted))) store.remove(row);
  const now = serverNow(store);
  const unsure = catalog.where(
    (row) => catalog.has(row, Flag.live) && (catalog.has(row, Flag.doubted) || isExpiredLeaf(catalog, row, now)),
  );
  for (const { id } of await store.readRows([...unsure, ...findStrays(catalog)])) planCheck(store, id);
  return success();
}
