import { chunk } from 'es-toolkit';
import { Flag } from './catalog.ts';
import type { PackedRows } from './packed-rows.ts';
import { inSlices } from './slices.ts';

const WIPES_PER_COMMIT = 4000;
const MAX_GARBAGE_PER_ATOM = 1.5;
const MIN_GARBAGE_ROWS = 500;
const MIN_LOG_ENTRIES = 50;

type IsWorthWiping = (garbage: number, live: number) => boolean;

/** Rewriting any other segment would cost more than it frees. */
const isMostlyGarbage: IsWorthWiping = (garbage, live) => garbage >= live;
/** Each save of a long text leaves one such. They are few in rows but not in bytes, and need no rewriting. */
const isAllGarbage: IsWorthWiping = (_garbage, live) => live === 0;

async function serialsToWipe(store: PackedRows, isWorthWiping: IsWorthWiping): Promise<number[]> {
  const { catalog } = store;
  const { serial } = catalog.rows;
  const serials: number[] = [];
  let garbage: number[] = [];
  let live = 0;
  await inSlices(catalog.size, (row) => {
    if (catalog.has(row, Flag.live)) live++;
    else if (!catalog.has(row, Flag.wiped)) garbage.push(serial[row]!);
    if (row + 1 < catalog.size && store.segmentOf(serial[row + 1]!) === store.segmentOf(serial[row]!)) return;
    if (isWorthWiping(garbage.length, live)) serials.push(...garbage);
    [garbage, live] = [[], 0];
  });
  return serials;
}

/** By default, leaves fewer replaced versions on disk than there are atoms. Its steps leave room for other work. */
export async function wipeGarbage(store: PackedRows, isWorthWiping = isMostlyGarbage): Promise<void> {
  const serials = await store.transact(() => serialsToWipe(store, isWorthWiping));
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
export async function compactIfDue(store: PackedRows, forgetUntil: number): Promise<void> {
  const { catalog } = store;
  const retired = catalog.where((row) => !catalog.has(row, Flag.live)).length;
  const isWasteful = retired >= Math.max(MIN_GARBAGE_ROWS, MAX_GARBAGE_PER_ATOM * (catalog.size - retired));
  if (retired > 0) await wipeGarbage(store, isWasteful ? isMostlyGarbage : isAllGarbage);
  if (isWasteful || store.committed.logLength > MIN_LOG_ENTRIES + catalog.size / 2000)
    await store.checkpoint(forgetUntil);
}
