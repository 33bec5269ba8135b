import quickselect from 'quickselect';
import type { ListQuery, ListSource, ListWindow, ShownAtom } from '#shared/worklyn/replica-reader.ts';
import { type Catalog, Flag } from './catalog.ts';
import { Link, type LinkKind } from './links.ts';
import { dueKey } from './sort-keys.ts';

const LINKS = { children: Link.child, members: Link.member, referrers: Link.referrer } as const;

/** The stored and the edited rows at one moment. A place is a row of `confirmed`, or from its size on, one of `pending`. */
export interface Places {
  confirmed: Catalog;
  pending: Catalog;
  /** 1 at each place that is shown. */
  shown: Uint8Array;
  /** Only places that are shown. */
  linked(key: number, kind: LinkKind): number[];
  read(places: readonly number[]): Promise<ShownAtom[]>;
}

type Compare = (a: number, b: number) => number;
/** A filter and a tally over one catalog's word codes. */
type Facet = { words: string[]; allowed: Uint8Array; counts: Uint32Array };
type Tally = { total: number; types: Facet; statuses: Facet };

/** Room for the places of one list, which is filled and used with no `await` between. */
let scratch = new Uint32Array();

function placesOf(all: Places, source: Exclude<ListSource, { kind: 'all' }>): number[] {
  const { confirmed, pending } = all;
  if (source.kind === 'shared') {
    return confirmed
      .withFlags(Flag.live | Flag.shared)
      .flatMap((row) => all.linked(confirmed.rows.key[row]!, Link.self));
  }
  if (source.kind !== 'due') return all.linked(confirmed.keyOf(source.id), LINKS[source.kind]);
  const last = dueKey({ ...source.by, minute: 99 });
  const dueIn = (catalog: Catalog): number[] => {
    const { due } = catalog.rows;
    return catalog.where((row) => due[row]! > 0 && due[row]! <= last);
  };
  return [...dueIn(confirmed), ...dueIn(pending).map((row) => confirmed.size + row)];
}

function shownOf(all: Places, source: ListSource): Uint8Array {
  if (source.kind === 'all') return all.shown;
  const shown = new Uint8Array(all.shown.length);
  for (const place of placesOf(all, source)) shown[place] = all.shown[place]!;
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

function comparerOf({ confirmed, pending }: Places, { sort = 'updated', isReversed = false }: ListQuery): Compare {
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

export async function listWindow(all: Places, query: ListQuery): Promise<ListWindow> {
  const { confirmed, pending } = all;
  const { offset = 0, limit } = query;
  const shown = shownOf(all, query.source);
  if (scratch.length < shown.length) scratch = new Uint32Array(shown.length + 1024);
  const ours = scan(confirmed, shown, 0, query, scratch);
  const edited = scan(pending, shown, confirmed.size, query, scratch.subarray(ours.total));
  const total = ours.total + edited.total;
  return {
    total,
    offset,
    typeCounts: sumCounts([ours.types, edited.types]),
    statusCounts: sumCounts([ours.statuses, edited.statuses]),
    atoms: await all.read(selectWindow(scratch.subarray(0, total), offset, limit, comparerOf(all, query))),
  };
}
