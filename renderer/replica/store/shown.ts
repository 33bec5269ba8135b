import { type Atom, dueDateOf, SECRET_TYPE, withoutSecret } from '#shared/worklyn/atom.ts';
import type { ChangedAtom, Changes, ShownAtom } from '#shared/worklyn/replica-reader.ts';
import { Catalog, Flag } from './catalog.ts';
import { Link, type LinkKind } from './links.ts';
import { listWindow, type Places } from './list.ts';
import type { PackedRows } from './packed-rows.ts';
import type { Key, Shown, Snapshot } from './store.ts';
import { findVisible, type Visibility } from './visibility.ts';

const MAX_CACHED_ATOMS = 2000;
const MAX_NAMED_CHANGES = 200;
const SPARE_ROWS = 1000;
const PLACES_PER_BATCH = 1000;

interface ShownRows extends Shown {
  /** `atom` was stored in `row`, in place of the row `old` or of none. */
  noteStored(atom: Atom, old: number, row: number): void;
  noteAnything(): void;
}

function masked(atom: ShownAtom): ShownAtom {
  return atom.type === SECRET_TYPE ? { ...withoutSecret(atom), isMasked: true } : atom;
}

function describe(atom: Atom, changesCounts: boolean): ChangedAtom {
  const { id, type, parent = [], parents = [], refs = {} } = atom;
  return {
    id,
    type,
    changesCounts,
    isDue: !!dueDateOf(atom),
    linkedIds: [parent, parents, Object.values(refs)].flat(),
  };
}

function treeOf({ confirmed, pending }: Places, root: Key): number[] {
  const keys = new Set([root]);
  const places: number[] = [];
  for (const key of keys) {
    for (const catalog of [confirmed, pending]) {
      const row = catalog.find(key);
      if (row >= 0) places.push(catalog === pending ? confirmed.size + row : row);
      for (const child of catalog.linked(key, Link.child)) keys.add(catalog.rows.key[child]!);
    }
  }
  return places;
}

async function* inBatches({ shown, read }: Places): AsyncGenerator<ShownAtom[]> {
  for (let from = 0; from < shown.length; from += PLACES_PER_BATCH) {
    const batch = shown.subarray(from, from + PLACES_PER_BATCH);
    yield await read([...batch.keys()].flatMap((at) => (batch[at] ? from + at : [])));
  }
}

/** Edited atoms have a small catalog of their own, so that lists treat them as they treat the stored ones. */
export function createShown(rows: PackedRows): ShownRows {
  const edited = new Map<Key, ShownAtom | undefined>();
  const cache = new Map<number, Atom | undefined>();
  let pending = new Catalog(rows.committed.seed);
  /** By row of `pending`. */
  let pendingAtoms: ShownAtom[] = [];
  let visibility: (Visibility & { version: number }) | undefined;
  let changes: Changes = [];

  /** Where the other side of a change stood is not known here, so a move counts as a change to anything. */
  function note(atom: Atom, isInPlace: boolean, changesCounts: boolean): void {
    if (changes === 'all') return;
    if (!isInPlace || atom.deleted || changes.length >= MAX_NAMED_CHANGES) changes = 'all';
    else changes.push(describe(atom, changesCounts));
  }

  /** Notes an edited version that begins, or ceases, to stand in for the stored one. */
  function noteEdited(key: Key, atom: ShownAtom | undefined): void {
    const stored = rows.catalog.find(key);
    if (atom) note(atom, stored < 0 || rows.catalog.isInSameLists(stored, pending, pending.find(key)), stored < 0);
    else changes = 'all';
  }

  function addPending(key: Key, atom: ShownAtom | undefined): void {
    if (atom) pendingAtoms[pending.add(atom, key, pending.size, Flag.live)] = atom;
  }

  function clearEdited(key: Key): void {
    if (!edited.has(key)) return;
    noteEdited(key, edited.get(key));
    const row = pending.find(key);
    if (row >= 0) pending.rows.flags[row] = 0;
    edited.delete(key);
    visibility = undefined;
    if (pending.size <= 2 * edited.size + SPARE_ROWS) return;
    [pending, pendingAtoms] = [new Catalog(rows.committed.seed), []];
    for (const [each, atom] of edited) addPending(each, atom);
  }

  /** Spares a list that is asked for again the wait behind a commit. */
  async function readCached(serials: number[]): Promise<Map<number, Atom | undefined>> {
    const atoms = new Map(serials.map((serial) => [serial, cache.get(serial)]));
    const missing = serials.filter((serial) => !cache.has(serial));
    const read = await rows.read(missing);
    if (cache.size + missing.length > MAX_CACHED_ATOMS) cache.clear();
    for (const [at, serial] of missing.entries()) {
      atoms.set(serial, read[at]);
      if (missing.length < MAX_CACHED_ATOMS) cache.set(serial, read[at]);
    }
    return atoms;
  }

  function placesAt(now: number): Places {
    const [confirmed, edits, atoms] = [rows.catalog, pending, pendingAtoms];
    const { size } = confirmed;
    if (visibility?.version !== rows.version || now < visibility.from || now >= visibility.until) {
      visibility = { ...findVisible(confirmed, edits, edited, now), version: rows.version };
    }
    const { shown } = visibility;
    const linked = (key: Key, kind: LinkKind): number[] =>
      [...confirmed.links.all(key, kind), ...edits.links.all(key, kind).map((row) => size + row)].filter(
        (place) => shown[place],
      );
    async function read(places: readonly number[]): Promise<ShownAtom[]> {
      const { serial } = confirmed.rows;
      const stored = await readCached(places.filter((place) => place < size).map((row) => serial[row]!));
      return places
        .flatMap((place) => (place < size ? stored.get(serial[place]!) : atoms[place - size]) ?? [])
        .map(masked);
    }
    return { confirmed, pending: edits, shown, linked, read };
  }

  function at(now: number): Snapshot {
    const places = placesAt(now);
    const { confirmed, shown, linked, read } = places;
    return {
      list: (query) => listWindow(places, query),
      get: (keys) => read(keys.flatMap((key) => linked(key, Link.self))),
      versions: (serials, limit) =>
        read(
          serials
            .map((serial) => confirmed.findSerial(serial))
            .filter((row) => shown[row])
            .slice(0, limit),
        ),
      edited: () => pendingAtoms.filter((_, row) => shown[confirmed.size + row]),
      tree: (key) => read(treeOf(places, key)),
      all: () => ({ count: shown.reduce((sum, one) => sum + one, 0), batches: inBatches(places) }),
    };
  }

  return {
    at,
    clearEdited,
    setEdited(key, atom) {
      clearEdited(key);
      edited.set(key, atom);
      addPending(key, atom);
      noteEdited(key, atom);
      visibility = undefined;
    },
    noteStored(atom, old, row) {
      if (changes !== 'all') note(atom, old < 0 || rows.catalog.isInSameLists(old, rows.catalog, row), old < 0);
    },
    noteAnything() {
      changes = 'all';
    },
    takeChanges() {
      const taken = changes;
      changes = [];
      return taken;
    },
    rest: () => cache.clear(),
  };
}
