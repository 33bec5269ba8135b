import quickselect from 'quickselect';
import type { ListQuery, ListSource, ListWindow } from '../api.ts';
import { type Catalog, Flag } from '../store/catalog.ts';
import { Link } from '../store/links.ts';
import { dueKey } from '../store/sort-keys.ts';
import type { Snapshot } from './view.ts';

const LINKS = { children: Link.child, members: Link.member, referrers: Link.referrer } as const;

type Compare = (a: number, b: number) => number;
/** A filter and a tally over one catalog's word codes. */
type Facet = { words: string[]; allowed: Uint8Array; counts: Uint32Array };
type Tally = { total: number; types: Facet; statuses: Facet };

/** Room for the places of one list, which is filled and used with no `await` between. */
let scratch = new Uint32Array();

function placesOf(snapshot: Snapshot, source: Exclude<ListSource, { kind: 'all' }>): number[] {
  const { confirmed, pending } = snapshot;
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

function shownOf(snapshot: Snapshot, source: ListSource): Uint8Array {
  if (source.kind === 'all') return snapshot.shown;
  const shown = new Uint8Array(snapshot.shown.length);
  for (const place of placesOf(snapshot, source)) if (snapshot.isShown(place)) shown[place] = 1;
  return shown;
}

function createFacet({ words }: Catalog, only?: readonly string[], except?: readonly string[]): Facet {
  const allowed = Uint8Array.from(words, (word) => Number((only?.includes(word) ?? true) && !except?.includes(word)));
  return { words, allowed, counts: new Uint32Array(words.length) };
}

function sumCounts(facets: Facet[]): Record<string, number> {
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

/** Tallies one catalog's shown rows, and appends the places of those that pass. This loop is most of a list's cost. */
function scan(catalog: Catalog, shown: Uint8Array, firstPlace: number, query: ListQuery, places: Uint32Array): Tally {
  const { size, rows } = catalog;
  const { type, status } = rows;
  const types = createFacet(catalog, query.types, query.exceptTypes);
  const statuses = createFacet(catalog, query.statuses, query.exceptStatuses);
  const { counts: typeCounts, allowed: allowedTypes } = types;
  const { counts: statusCounts, allowed: allowedStatuses } = statuses;
  let total = 0;
  for (let row = 0; row < size; row++) {
    if (shown[firstPlace + row] === 0) continue;
    typeCounts[type[row]!]!++;
    if (allowedTypes[type[row]!] === 0) continue;
    statusCounts[status[row]!]!++;
    if (allowedStatuses[status[row]!] === 1) places[total++] = firstPlace + row;
  }
  return { total, types, statuses };
}

export async function listWindow(snapshot: Snapshot, query: ListQuery): Promise<ListWindow> {
  const { confirmed, pending } = snapshot;
  const { offset = 0, limit } = query;
  const shown = shownOf(snapshot, query.source);
  if (scratch.length < shown.length) scratch = new Uint32Array(shown.length + 1024);
  const ours = scan(confirmed, shown, 0, query, scratch);
  const edited = scan(pending, shown, confirmed.size, query, scratch.subarray(ours.total));
  const total = ours.total + edited.total;
  return {
    total,
    offset,
    typeCounts: sumCounts([ours.types, edited.types]),
    statusCounts: sumCounts([ours.statuses, edited.statuses]),
    atoms: await snapshot.read(selectWindow(scratch.subarray(0, total), offset, limit, comparerOf(snapshot, query))),
  };
}
