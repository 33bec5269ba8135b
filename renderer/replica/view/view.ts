import type { AtomDetail, Changes, ShownAtom } from '#shared/worklyn/replica-reader.ts';
import type { Snapshot, Store } from '../store/store.ts';
import { serverNow } from '../sync/context.ts';
import type { Overlay } from './overlay.ts';

export interface View {
  store: Store;
  /** Gives `use` what the user sees, once every pending edit has been replayed. */
  look<Value>(use: (snapshot: Snapshot) => Value | Promise<Value>): Promise<Value>;
  /** Gives what has changed on screen since the last call. */
  takeChanges(): Promise<Changes>;
}

export function createView(store: Store, overlay: Overlay): View {
  let refreshing: Promise<void> | undefined;

  async function whenCurrent<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    while (refreshing || !overlay.isCurrent) {
      refreshing ??= overlay.refresh().finally(() => {
        refreshing = undefined;
      });
      await refreshing;
    }
    return work();
  }

  return {
    store,
    look: (use) => whenCurrent(() => use(store.shown.at(serverNow(store)))),
    takeChanges: () => whenCurrent(store.shown.takeChanges),
  };
}

export async function getMany(view: View, ids: readonly string[]): Promise<(ShownAtom | undefined)[]> {
  const atoms = await view.look(({ get }) => get(ids.map(view.store.keyOf)));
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
