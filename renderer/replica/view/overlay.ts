import type { Atom } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import type { ShownAtom } from '../api.ts';
import { Catalog, Flag } from '../store/catalog.ts';
import type { Store } from '../store/store.ts';
import type { PendingEdits, ShownEdit } from './pending-edits.ts';

const SPARE_ROWS = 1000;
const UNDOABLE_DELETES = 100;

interface Entry {
  id: string;
  /** Of the confirmed version that the edits were replayed on, or -1. */
  serial: number;
  confirmed: Atom | undefined;
  shown: ShownAtom | undefined;
}

function replay(confirmed: Atom | undefined, edits: ShownEdit[], ownerId: string): ShownAtom | undefined {
  let atom = confirmed;
  for (const { patch, isNew, seenAt } of edits) {
    if (atom) atom = applyPatch(atom, patch, seenAt);
    else if (isNew) atom = { ...applyPatch(undefined, patch, seenAt), ownerId, role: 'owner' };
  }
  return atom && { ...atom, isPending: true };
}

/** The atoms that have pending edits, as they are shown, with a catalog of their own. Confirmed atoms are never written. */
export class Overlay {
  catalog: Catalog;
  /** By row of `catalog`. */
  atoms: ShownAtom[] = [];
  readonly entries = new Map<number, Entry>();
  /** What was last deleted here, for an undo to be shown on when the feed has already removed the atom. */
  readonly #deleted = new Map<number, Atom>();
  readonly #store: Store;
  readonly #edits: PendingEdits;
  readonly #userId: string;
  #storeVersion = -1;

  constructor(store: Store, edits: PendingEdits, userId: string) {
    this.#store = store;
    this.#edits = edits;
    this.#userId = userId;
    this.catalog = new Catalog(store.committed.seed);
    for (const id of edits.ids()) edits.changedIds.add(id);
  }

  get isCurrent(): boolean {
    return this.#edits.changedIds.size === 0 && this.#storeVersion === this.#store.version;
  }

  /** Replays the edits of each atom that has changed on either side. One call at a time. */
  async refresh(): Promise<void> {
    const { catalog } = this.#store;
    const serialOf = (key: number): number => catalog.rows.serial[catalog.find(key)] ?? -1;
    const ids = new Set(this.#edits.changedIds);
    this.#edits.changedIds.clear();
    if (this.#storeVersion !== this.#store.version) {
      for (const [key, { id, serial }] of this.entries) if (serialOf(key) !== serial) ids.add(id);
    }
    this.#storeVersion = this.#store.version;

    const stale = Array.from(ids, (id) => {
      const key = catalog.keyOf(id);
      return { id, key, serial: serialOf(key), old: this.entries.get(key) };
    });
    const unread = stale.filter(({ serial, old }) => serial >= 0 && serial !== old?.serial).map(({ serial }) => serial);
    const read = new Map((await this.#store.read(unread)).map((atom, at) => [unread[at], atom]));
    for (const { id, key, serial, old } of stale) {
      const edits = this.#edits.of(id);
      const confirmed = serial === old?.serial ? old.confirmed : read.get(serial);
      const row = this.catalog.find(key);
      if (row >= 0) this.catalog.rows.flags[row] = 0;
      if (edits.length === 0) this.entries.delete(key);
      else
        this.#add(key, {
          id,
          serial,
          confirmed,
          shown: replay(confirmed ?? this.#deleted.get(key), edits, this.#userId),
        });
    }
    if (this.catalog.size > 2 * this.entries.size + SPARE_ROWS) this.#dropOldRows();
  }

  #add(key: number, entry: Entry): void {
    this.entries.set(key, entry);
    if (entry.shown?.deleted) this.#deleted.set(key, entry.shown);
    if (this.#deleted.size > UNDOABLE_DELETES) this.#deleted.delete(this.#deleted.keys().next().value!);
    if (entry.shown) this.atoms[this.catalog.add(entry.shown, key, this.catalog.size, Flag.live)] = entry.shown;
  }

  #dropOldRows(): void {
    this.catalog = new Catalog(this.#store.committed.seed);
    this.atoms = [];
    for (const [key, entry] of this.entries) this.#add(key, entry);
  }
}
