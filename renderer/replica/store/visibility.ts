import type { Atom } from '#shared/worklyn/atom.ts';
import { type Catalog, Flag } from './catalog.ts';
import { Link } from './links.ts';

/** Which places are shown, and the span of server time in which nothing expires to change that. */
export interface Visibility {
  shown: Uint8Array;
  from: number;
  until: number;
}

function showLive(
  { size, rows: { flags, expires } }: Catalog,
  firstPlace: number,
  now: number,
  into: Visibility,
): void {
  const { shown } = into;
  for (let row = 0; row < size; row++) {
    if (!(flags[row]! & Flag.live)) continue;
    const expiry = expires[row]!;
    if (expiry > now) shown[firstPlace + row] = 1;
    else into.from = Math.max(into.from, expiry);
    if (expiry < into.until && expiry > now) into.until = expiry;
  }
}

/** Leaves out what has expired, confirmed rows that an edited version stands in for, and the trees of pending deletes. */
export function findVisible(
  confirmed: Catalog,
  pending: Catalog,
  edited: Map<number, Atom | undefined>,
  now: number,
): Visibility {
  const shown = new Uint8Array(confirmed.size + pending.size);
  const visibility = { shown, from: -Infinity, until: Infinity };
  showLive(confirmed, 0, now, visibility);
  showLive(pending, confirmed.size, now, visibility);

  const deletedKeys = new Set<number>();
  const hide = (row: number, firstPlace: number): void => {
    if (row >= 0) shown[firstPlace + row] = 0;
  };
  for (const [key, atom] of edited) {
    hide(confirmed.find(key), 0);
    if (atom?.deleted) deletedKeys.add(key);
  }
  for (const key of deletedKeys) {
    hide(confirmed.find(key), 0);
    hide(pending.find(key), confirmed.size);
    for (const row of pending.linked(key, Link.child)) deletedKeys.add(pending.rows.key[row]!);
    // An edited child may have been moved out; if not, the line above has it.
    for (const row of confirmed.linked(key, Link.child)) {
      if (!edited.has(confirmed.rows.key[row]!)) deletedKeys.add(confirmed.rows.key[row]!);
    }
  }
  return visibility;
}
