import type { Edit, PendingChange, PendingEdit, PendingSnapshot } from '#shared/outbox/edit.ts';

/** `seenAt` is the ISO time that stands in for the server's until it has the edit. */
export type ShownEdit = PendingEdit & { seenAt: string };

/** A staged edit is newer than all that the outbox has. */
const FIRST_STAGED_SEQ = 2 ** 50;

/** The outbox's edits, and those on their way to it, by atom. It outlives a rebuild of the store. */
export class PendingEdits {
  /** The ids whose edits have changed. The overlay empties it. */
  readonly changedIds = new Set<string>();
  readonly #byKey = new Map<string, ShownEdit>();
  readonly #keysById = new Map<string, Set<string>>();
  #revision = -1;
  #nextStagedSeq = FIRST_STAGED_SEQ;

  load({ revision, edits }: PendingSnapshot): void {
    this.apply({ revision, put: edits, removedKeys: [] });
  }

  apply({ revision, put, removedKeys }: PendingChange): void {
    if (revision <= this.#revision) return;
    this.#revision = revision;
    for (const key of removedKeys) this.remove(key);
    for (const edit of put) this.#put(edit);
  }

  stage(edits: readonly Edit[]): void {
    for (const { key, patch, isNew } of edits) {
      if (!this.#byKey.has(key)) this.#put({ key, patch, isNew, seq: this.#nextStagedSeq++ });
    }
  }

  /** Drops those that the outbox did not take under the same key. */
  unstage(keys: readonly string[]): void {
    for (const key of keys) if ((this.#byKey.get(key)?.seq ?? 0) >= FIRST_STAGED_SEQ) this.remove(key);
  }

  remove(key: string): void {
    const id = this.#byKey.get(key)?.patch.id;
    if (id === undefined) return;
    this.#byKey.delete(key);
    const keys = this.#keysById.get(id);
    keys?.delete(key);
    if (keys?.size === 0) this.#keysById.delete(id);
    this.changedIds.add(id);
  }

  ids(): Iterable<string> {
    return this.#keysById.keys();
  }

  /** In the order of replay. */
  of(id: string): ShownEdit[] {
    return Array.from(this.#keysById.get(id) ?? [], (key) => this.#byKey.get(key)!).sort((a, b) => a.seq - b.seq);
  }

  creates(id: string): boolean {
    return this.#keysById.has(id) && this.of(id).some(({ isNew }) => isNew);
  }

  /** Those that the server has, and that wait for the replica. */
  applied(): ShownEdit[] {
    return this.#byKey
      .values()
      .filter(({ applied }) => applied !== undefined)
      .toArray();
  }

  #put(edit: PendingEdit): void {
    const { key, patch } = edit;
    const seenAt = this.#byKey.get(key)?.seenAt ?? new Date().toISOString();
    this.remove(key);
    this.#byKey.set(key, { ...edit, seenAt });
    this.#keysById.set(patch.id, (this.#keysById.get(patch.id) ?? new Set<string>()).add(key));
    this.changedIds.add(patch.id);
  }
}
