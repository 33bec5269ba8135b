import type { Atom } from '#shared/worklyn/atom.ts';
import type { AtomDetail, ShownAtom } from '../api.ts';
import type { Catalog } from '../store/catalog.ts';
import { Link, type LinkKind } from '../store/links.ts';
import type { Store } from '../store/store.ts';
import { SECRET_TYPE, serverNow, withoutSecret } from '../sync/context.ts';
import type { Overlay } from './overlay.ts';
import { findVisible, type Visibility } from './visibility.ts';

const MAX_CACHED_ATOMS = 2000;

/**
 * What the user sees at one moment; use it before the next `await`.
 * A place is a row of `confirmed`, or, from `confirmed.size` on, a row of `pending`.
 */
export interface Snapshot {
  confirmed: Catalog;
  pending: Catalog;
  /** 1 at each place that is shown. */
  shown: Uint8Array;
  isShown(place: number): boolean;
  /** -1 when that atom is not shown. */
  find(key: number): number;
  linked(key: number, kind: LinkKind): number[];
  pendingAtoms(): ShownAtom[];
  read(places: readonly number[]): Promise<ShownAtom[]>;
}

export interface View {
  store: Store;
  look<Value>(use: (snapshot: Snapshot) => Value | Promise<Value>): Promise<Value>;
  /** Lets go of what is only there for speed. */
  rest(): void;
}

function masked(atom: ShownAtom): ShownAtom {
  return atom.type === SECRET_TYPE ? { ...withoutSecret(atom), isMasked: true } : atom;
}

export function createView(store: Store, overlay: Overlay): View {
  const cache = new Map<number, Atom | undefined>();
  let refreshing: Promise<void> | undefined;
  let visibility: Visibility | undefined;

  /** Spares a list that is asked for again the wait behind a commit. */
  async function readCached(serials: number[]): Promise<Map<number, Atom | undefined>> {
    const atoms = new Map(serials.map((serial) => [serial, cache.get(serial)]));
    const missing = serials.filter((serial) => !cache.has(serial));
    const read = await store.read(missing);
    if (cache.size + missing.length > MAX_CACHED_ATOMS) cache.clear();
    for (const [at, serial] of missing.entries()) {
      atoms.set(serial, read[at]);
      if (missing.length < MAX_CACHED_ATOMS) cache.set(serial, read[at]);
    }
    return atoms;
  }

  function takeSnapshot(): Snapshot {
    const confirmed = store.catalog;
    const { catalog: pending, atoms } = overlay;
    const { size } = confirmed;
    const now = serverNow(store);
    if (!visibility || now < visibility.from || now >= visibility.until)
      visibility = findVisible(confirmed, overlay, now);
    const { shown } = visibility;
    const isShown = (place: number): boolean => shown[place] === 1;
    const linked = (key: number, kind: LinkKind): number[] =>
      [...confirmed.links.all(key, kind), ...pending.links.all(key, kind).map((row) => size + row)].filter(isShown);
    return {
      confirmed,
      pending,
      shown,
      isShown,
      linked,
      find: (key) => linked(key, Link.self)[0] ?? -1,
      pendingAtoms: () => atoms.filter((_, row) => isShown(size + row)),
      async read(places) {
        const { serial } = confirmed.rows;
        const read = await readCached(places.filter((place) => place < size).map((row) => serial[row]!));
        return places
          .flatMap((place) => (place < size ? read.get(serial[place]!) : atoms[place - size]) ?? [])
          .map(masked);
      },
    };
  }

  return {
    store,
    async look(use) {
      while (refreshing || !overlay.isCurrent) {
        refreshing ??= overlay.refresh().finally(() => {
          refreshing = undefined;
          visibility = undefined;
        });
        await refreshing;
      }
      return use(takeSnapshot());
    },
    rest: () => cache.clear(),
  };
}

export async function getMany(view: View, ids: readonly string[]): Promise<(ShownAtom | undefined)[]> {
  const atoms = await view.look(({ confirmed, find, read }) =>
    read(ids.map((id) => find(confirmed.keyOf(id))).filter((place) => place >= 0)),
  );
  const byId = new Map(atoms.map((atom) => [atom.id, atom]));
  return ids.map((id) => byId.get(id));
}

export async function getDetail(view: View, id: string): Promise<AtomDetail | undefined> {
  const [atom] = await getMany(view, [id]);
  if (!atom) return undefined;
  const refs = Object.entries(atom.refs ?? {});
  const related = await getMany(view, [...refs.map(([, target]) => target), ...(atom.parents ?? [])]);
  const lineage = new Map([[id, atom]]);
  for (let { parent } = atom; parent !== undefined && !lineage.has(parent); ) {
    const [ancestor] = await getMany(view, [parent]);
    if (ancestor) lineage.set(parent, ancestor);
    parent = ancestor?.parent;
  }
  return {
    atom,
    ancestors: [...lineage.values()].slice(1).reverse(),
    containers: related.slice(refs.length).filter((container) => container !== undefined),
    references: Object.fromEntries(refs.flatMap(([name], at) => (related[at] ? [[name, related[at]]] : []))),
  };
}
