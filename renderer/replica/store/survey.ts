import { type Catalog, Flag } from './catalog.ts';
import { Link } from './links.ts';
import { inSlices } from './slices.ts';
import type { Key, Store, Survey } from './store.ts';

export function countAtoms({ size, rows: { flags, expires } }: Catalog, now: number): ReturnType<Store['count']> {
  let atoms = 0;
  let nextExpiry = Infinity;
  for (let row = 0; row < size; row++) {
    if (!(flags[row]! & Flag.live) || expires[row]! <= now) continue;
    atoms++;
    if (expires[row]! < nextExpiry) nextExpiry = expires[row]!;
  }
  return { atoms, nextExpiry };
}

/** The rows whose access may come through these keys: children, and others' members, at any depth. */
export function rowsBelow(catalog: Catalog, keys: readonly Key[], { withMembers = true } = {}): Set<number> {
  const rows = new Set<number>();
  const visit = (key: Key): void => {
    for (const row of catalog.linked(key, Link.child)) rows.add(row);
    if (withMembers) for (const row of catalog.linked(key, Link.member)) if (!catalog.has(row, Flag.own)) rows.add(row);
  };
  keys.forEach(visit);
  // A set's iterator also yields what is added meanwhile, once each, so cycles end.
  for (const row of rows) visit(catalog.rows.key[row]!);
  return rows;
}

/** Rows that no held atom gives access to, so that a feed which names only roots could not tell of their loss. */
async function findStrays(catalog: Catalog, others: number[]): Promise<number[]> {
  const { target, kind, row: rowOf } = catalog.links.columns;
  const entrances = new Set(catalog.withFlags(Flag.live | Flag.shared));
  // Siblings share their fate, so one stands for all.
  const orphanByParent = new Map<Key, number>();
  await inSlices(catalog.links.size, (link) => {
    const row = rowOf[link]!;
    if (!catalog.has(row, Flag.live) || kind[link] === Link.self || kind[link] === Link.referrer) return;
    const holder = catalog.find(target[link]!);
    if (!catalog.has(row, Flag.own)) {
      if (catalog.has(holder, Flag.own)) entrances.add(row);
    } else if (holder < 0 && kind[link] === Link.child) orphanByParent.set(target[link]!, row);
  });
  const reached = rowsBelow(
    catalog,
    [...entrances].map((row) => catalog.rows.key[row]!),
  );
  return [...orphanByParent.values(), ...others.filter((row) => !reached.has(row) && !entrances.has(row))];
}

export async function survey(catalog: Catalog, now: number): Promise<Survey> {
  const { key, expires } = catalog.rows;
  const found: Survey = { doubtedOwn: [], doubtedOthers: [], unsure: [] };
  const others: number[] = [];
  await inSlices(catalog.size, (row) => {
    if (!catalog.has(row, Flag.live)) return;
    const isOwn = catalog.has(row, Flag.own);
    if (!isOwn) others.push(row);
    if (catalog.has(row, Flag.doubted)) (isOwn ? found.doubtedOwn : found.doubtedOthers).push(key[row]!);
    // An expired atom that has others below it is kept, hidden, as their link to the root.
    else if (expires[row]! <= now && rowsBelow(catalog, [key[row]!]).size === 0) found.unsure.push(key[row]!);
  });
  for (const row of await findStrays(catalog, others)) found.unsure.push(key[row]!);
  return found;
}
