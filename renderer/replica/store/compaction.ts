import { chunk } from 'es-toolkit';
import { type Catalog, Flag } from './catalog.ts';
import { segmentOf } from './segments.ts';
import type { Store } from './store.ts';

const WIPES_PER_COMMIT = 4000;
const MAX_GARBAGE_PER_ATOM = 1.5;
const MIN_GARBAGE_ROWS = 500;
const MIN_LOG_ENTRIES = 50;

/** Only from segments that are half garbage or more: rewriting the others would cost more than it frees. */
function serialsWorthWiping(catalog: Catalog): number[] {
  const { serial } = catalog.rows;
  const serials: number[] = [];
  for (let row = 0; row < catalog.size; ) {
    const garbage: number[] = [];
    let live = 0;
    for (const segment = segmentOf(serial[row]!); row < catalog.size && segmentOf(serial[row]!) === segment; row++) {
      if (catalog.has(row, Flag.live)) live++;
      else if (!catalog.has(row, Flag.wiped)) garbage.push(serial[row]!);
    }
    if (garbage.length >= live) serials.push(...garbage);
  }
  return serials;
}

/** Leaves fewer replaced versions on disk than there are atoms. It works in steps that leave room for other work. */
export async function wipeGarbage(store: Store): Promise<void> {
  const serials = await store.transact(() => serialsWorthWiping(store.catalog));
  for (const step of chunk(serials, WIPES_PER_COMMIT)) {
    await store.transact(() => {
      for (const row of step.map((serial) => store.catalog.findSerial(serial))) if (row >= 0) store.wipe(row);
    });
    await store.commit();
  }
}

/**
 * Compacts once there is more garbage than there are atoms, which bounds its cost by that of the writes before it.
 * Rows retired after `forgetUntil` stay in the catalog: the search index has yet to drop them.
 */
export async function compactIfDue(store: Store, forgetUntil: number): Promise<void> {
  const { catalog } = store;
  const retired = catalog.where((row) => !catalog.has(row, Flag.live)).length;
  const isWasteful = retired >= Math.max(MIN_GARBAGE_ROWS, MAX_GARBAGE_PER_ATOM * (catalog.size - retired));
  if (isWasteful) await wipeGarbage(store);
  if (isWasteful || store.committed.logLength > MIN_LOG_ENTRIES + catalog.size / 2000)
    await store.checkpoint(forgetUntil);
}
