import quickselect from 'quickselect';
import type { ListQuery, ListSource, ListWindow } from '../api.ts';
import { type Catalog, Flag } from '../store/catalog.ts';
import { Link } from '../store/links.ts';
import { dueKey } from '../store/sort-keys.ts';
import type { Snapshot } from './view.ts';

const LINKS = { children: Link.child, members: Link.member, referrers: Link.referrer } as const;

type Compare = (a: number, b: number) => number;

/** `undefined` stands for every place, which is too many to spell out. */
function candidatesOf(snapshot: Snapshot, source: ListSource): number[] | undefined {
  const { confirmed, pending } = snapshot;
  if (source.kind === 'all') return undefined;
  if (source.kind === 'shared') {
    const rows = confirmed.where((row) => confirmed.has(row, Flag.live | Flag.shared));
    return rows.map((row) => snapshot.find(confirmed.rows.key[row]!));
  }
  if (source.kind !== 'due') return snapshot.linked(confirmed.keyOf(source.id), LINKS[source.kind]);
  const last = dueKey({ ...source.by, minute: 99 });
  const dueIn = (catalog: Catalog): number[] => {
    const { due } = catalog.rows;
    return catalog.where((row) => due[row]! > 0 && due[row]! <= last);
  };
  return [...dueIn(confirmed), ...dueIn(pending).map((row) => confirmed.size + row)];
}

/** A filter and a tally over one catalog's word codes. */
function createFacet({ words }: Catalog, only?: readonly string[], except?: readonly string[]) {
  const allowed = Uint8Array.from(words, (word) => Number((only?.includes(word) ?? true) && !except?.includes(word)));
  return { words, allowed, counts: new Uint32Array(words.length) };
}

function sumCounts(facets: ReturnType<typeof createFacet>[]): Record<string, number> {
  const sums = new Map<string, number>();
  for (const { words, counts } of facets) {
    for (const [code, count] of counts.entries())
      if (count > 0) sums.set(words[code]!, (sums.get(words[code]!) ?? 0) + count);
  }
  return Object.fromEntries(sums);
}

function comparerOf({ confirmed, pending }: Snapshot, { sort = 'updated', isReversed = false }: ListQuery): Compare {
  const { size } = confirmed;
  const [ours, edited] = [confirmed, pending].map(({ names, rows }) => (sort === 'name' ? names : rows[sort]));
  const keyAt = (place: number): number =>
    place < size ? confirmed.rows.key[place]! : pending.rows.key[place - size]!;
  const isTime = sort === 'updated' || sort === 'created';
  const sign = isTime === isReversed ? 1 : -1;
  return (a, b) => {
    const first = a < size ? ours![a]! : edited![a - size]!;
    const second = b < size ? ours![b]! : edited![b - size]!;
    if (first === second) return sign * (keyAt(a) - keyAt(b));
    if (!isTime && !(first && second)) return first ? -1 : 1;
    return first < second ? -sign : sign;
  };
}

/** Orders only the part that is asked for, so the cost is linear wherever the window lies. */
function selectWindow(places: Uint32Array, offset: number, limit: number, compare: Compare): number[] {
  const end = Math.min(places.length, offset + limit);
  if (end <= offset) return [];
  const items = places as unknown as number[];
  quickselect(items, end - 1, 0, places.length - 1, compare);
  if (offset > 0) quickselect(items, offset, 0, end - 1, compare);
  return Array.from(places.subarray(offset, end)).sort(compare);
}

export async function listWindow(snapshot: Snapshot, query: ListQuery): Promise<ListWindow> {
  const { confirmed, pending, isShown } = snapshot;
  const { offset = 0, limit } = query;
  const parts = [confirmed, pending].map((catalog) => ({
    rows: catalog.rows,
    types: createFacet(catalog, query.types, query.exceptTypes),
    statuses: createFacet(catalog, query.statuses, query.exceptStatuses),
  }));
  const candidates = candidatesOf(snapshot, query.source);
  const count = candidates?.length ?? confirmed.size + pending.size;
  const places = new Uint32Array(limit > 0 ? count : 0);
  let total = 0;
  for (let at = 0; at < count; at++) {
    const place = candidates ? candidates[at]! : at;
    if (!isShown(place)) continue;
    const row = place < confirmed.size ? place : place - confirmed.size;
    const { rows, types, statuses } = parts[place < confirmed.size ? 0 : 1]!;
    types.counts[rows.type[row]!]!++;
    if (!types.allowed[rows.type[row]!]) continue;
    statuses.counts[rows.status[row]!]!++;
    if (!statuses.allowed[rows.status[row]!]) continue;
    if (limit > 0) places[total] = place;
    total++;
  }
  return {
    total,
    offset,
    typeCounts: sumCounts(parts.map(({ types }) => types)),
    statusCounts: sumCounts(parts.map(({ statuses }) => statuses)),
    atoms: await snapshot.read(selectWindow(places.subarray(0, total), offset, limit, comparerOf(snapshot, query))),
  };
}
