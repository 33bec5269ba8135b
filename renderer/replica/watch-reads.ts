import type { AtomDetail, ChangedAtom, Changes, ListQuery, ReplicaReader } from '#shared/worklyn/replica-reader.ts';

export interface WatchedReads {
  reader: ReplicaReader;
  /** Whether anything that was read through `reader` may now be answered differently. */
  isTouchedBy(changes: Changes): boolean;
}

function touchesList({ source, types, exceptTypes }: ListQuery, atom: ChangedAtom): boolean {
  const isInSource = 'id' in source ? atom.linkedIds.includes(source.id) : source.kind !== 'due' || atom.isDue;
  // A list also counts the atoms of its source that are of other types.
  return (
    isInSource && (atom.changesCounts || ((types?.includes(atom.type) ?? true) && !exceptTypes?.includes(atom.type)))
  );
}

/** With those that could not be read, since they may arrive. */
function idsAround({ atom, ancestors }: AtomDetail): (string | undefined)[] {
  return [
    ...[atom, ...ancestors].map(({ parent }) => parent),
    ...(atom.parents ?? []),
    ...Object.values(atom.refs ?? {}),
  ];
}

/** Notes what one query asks, so that it runs again only for changes that touch it. */
export function watchReads(source: ReplicaReader): WatchedReads {
  const ids = new Set<string | undefined>();
  const lists: ListQuery[] = [];
  let hasSearched = false;
  return {
    reader: {
      ...source,
      list(query) {
        lists.push(query);
        return source.list(query);
      },
      getMany(asked) {
        for (const id of asked) ids.add(id);
        return source.getMany(asked);
      },
      async detail(asked) {
        const detail = await source.detail(asked);
        for (const id of [asked, ...(detail ? idsAround(detail) : [])]) ids.add(id);
        return detail;
      },
      search(query) {
        hasSearched = true;
        return source.search(query);
      },
    },
    isTouchedBy: (changes) =>
      changes === 'all' ||
      hasSearched ||
      changes.some((atom) => ids.has(atom.id) || lists.some((query) => touchesList(query, atom))),
  };
}
