import { Flag } from './catalog.ts';
import type { Store } from './store.ts';

const WIPES_PER_COMMIT = 4000;
const MIN_GARBAGE_ROWS = 500;
const MIN_LOG_ENTRIES = 50;

/** Frees the space of all replaced versions, in steps that leave room for other work. */
export async function wipeGarbage(store: Store): Promise<void> {
  for (let wiped = WIPES_PER_COMMIT; wiped === WIPES_PER_COMMIT; await store.commit()) {
    wiped = await store.transact(() => {
      const { catalog } = store;
      const rows = catalog.where((row) => !(catalog.rows.flags[row]! & (Flag.live | Flag.wiped)), 0, WIPES_PER_COMMIT);
      for (const row of rows) store.wipe(row);
      return rows.length;
    });
  }
}

/**
 * Compacts once there is as much garbage as there are atoms, which bounds its cost by that of the writes before it.
 * Rows retired after `forgetUntil` stay in the catalog: the search index has yet to drop them.
 */
export async function compactIfDue(store: Store, forgetUntil: number): Promise<void> {
  const { catalog } = store;
  const retired = catalog.where((row) => !catalog.has(row, Flag.live)).length;
  const isWasteful = retired >= Math.max(MIN_GARBAGE_ROWS, catalog.size - retired);
  if (isWasteful) await wipeGarbage(store);
  if (isWasteful || store.committed.logLength > MIN_LOG_ENTRIES + catalog.size / 2000)
    await store.checkpoint(forgetUntil);
}
