import type { Atom } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import type { ShownAtom } from '#shared/worklyn/replica-reader.ts';
import type { Key, Store } from '../store/store.ts';
import type { PendingEdits, ShownEdit } from './pending-edits.ts';

const UNDOABLE_DELETES = 100;

/** The confirmed atom that an atom's edits were last replayed on. */
interface Base {
  id: string;
  version: number | undefined;
  atom: Atom | undefined;
}

function replay(confirmed: Atom | undefined, edits: ShownEdit[], ownerId: string): ShownAtom | undefined {
  let atom = confirmed;
  for (const { patch, isNew, seenAt } of edits) {
    if (atom) atom = applyPatch(atom, patch, seenAt);
    else if (isNew) atom = { ...applyPatch(undefined, patch, seenAt), ownerId, role: 'owner' };
  }
  return atom && { ...atom, isPending: true };
}

/** Replays pending edits on the confirmed atoms, and has the store show the results. Nothing of it is written. */
export class Overlay {
  readonly #bases = new Map<Key, Base>();
  /** What was last deleted here, for an undo to be shown on when the feed has already removed the atom. */
  readonly #deleted = new Map<Key, Atom>();
  readonly #store: Store;
  readonly #edits: PendingEdits;
  readonly #userId: string;
  #storeVersion = -1;

  constructor(store: Store, edits: PendingEdits, userId: string) {
    this.#store = store;
    this.#edits = edits;
    this.#userId = userId;
    for (const id of edits.ids()) edits.changedIds.add(id);
  }

  get isCurrent(): boolean {
    return this.#edits.changedIds.size === 0 && this.#storeVersion === this.#store.version;
  }

  /** Replays the edits of each atom that has changed on either side. One call at a time. */
  async refresh(): Promise<void> {
    const store = this.#store;
    const ids = new Set(this.#edits.changedIds);
    this.#edits.changedIds.clear();
    if (this.#storeVersion !== store.version) {
      for (const [key, { id, version }] of this.#bases) if (store.get(key)?.version !== version) ids.add(id);
    }
    this.#storeVersion = store.version;

    const stale = Array.from(ids, (id) => {
      const key = store.keyOf(id);
      return { id, key, version: store.get(key)?.version };
    });
    const unread = stale.filter(({ key, version }) => version !== this.#bases.get(key)?.version).map(({ key }) => key);
    const read = new Map((await store.read(unread)).map((atom, at) => [unread[at], atom]));
    for (const { id, key, version } of stale) {
      this.#show(key, { id, version, atom: read.has(key) ? read.get(key) : this.#bases.get(key)?.atom });
    }
  }

  #show(key: Key, base: Base): void {
    const edits = this.#edits.of(base.id);
    if (edits.length === 0) {
      this.#bases.delete(key);
      this.#store.shown.clearEdited(key);
      return;
    }
    const shown = replay(base.atom ?? this.#deleted.get(key), edits, this.#userId);
    this.#bases.set(key, base);
    this.#store.shown.setEdited(key, shown);
    if (shown?.deleted) this.#deleted.set(key, shown);
    if (this.#deleted.size > UNDOABLE_DELETES) this.#deleted.delete(this.#deleted.keys().next().value!);
  }
}
