import { Flag } from './catalog.ts';
import { Link } from './links.ts';
import type { PackedRows } from './packed-rows.ts';
import { inSlices } from './slices.ts';
import type { Baseline, Key } from './store.ts';

/** A replaced version stays on disk until it is wiped, so the baseline is only a flag that keeps it from that. */
export function createBaseline(rows: PackedRows): Baseline {
  const rowOf = (key: Key): number =>
    rows.catalog.links.all(key, Link.self).find((row) => rows.catalog.has(row, Flag.baseline)) ?? -1;
  const eachRow = (flag: number, visit: (row: number, key: Key) => void): Promise<void> =>
    inSlices(rows.catalog.size, (row) => rows.catalog.has(row, flag) && visit(row, rows.catalog.rows.key[row]!));

  function release(row: number, key: Key): void {
    rows.setFlag(row, Flag.baseline, false);
    if (rows.catalog.find(key) < 0) rows.wipe(row);
  }

  return {
    keep: () => eachRow(Flag.live, (row, key) => rowOf(key) < 0 && rows.setFlag(row, Flag.baseline, true)),
    forEach: (now, visit) =>
      eachRow(Flag.baseline, (row, key) => {
        const { catalog } = rows;
        const { updated, expires } = catalog.rows;
        const current = catalog.find(key);
        if (expires[row]! > now)
          visit(key, updated[row]!, catalog.has(current, Flag.doubted) ? undefined : updated[current]);
      }),
    read: (keys) => rows.readRows(keys.map(rowOf)),
    forget(key) {
      const row = rowOf(key);
      if (row >= 0) release(row, key);
    },
    clear: () => eachRow(Flag.baseline, release),
  };
}
