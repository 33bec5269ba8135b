import type { Transport } from '#shared/http/transport.ts';
import type { LostItem } from '#shared/ipc/lost.ts';
import type { PendingEdit } from '#shared/outbox/edit.ts';
import { type Atom, withoutSecret } from '#shared/worklyn/atom.ts';
import type { Held, Key, Store } from '../store/store.ts';

const MAX_SET_ASIDE = 1000;

/** What the feed did while one page was on its way, which that page must not undo. */
export interface Watch {
  keys: Set<Key>;
  /** Access may have changed in ways that `keys` cannot name, so a crawl page is asked for again. */
  isSpoiled: boolean;
}

export interface SyncContext {
  store: Store;
  transport: Transport;
  userId: string;
  watches: Set<Watch>;
  /** A pending edit creates this atom, so it comes with no tree. */
  isMadeHere(id: string): boolean;
  /** The pending edits that the server has confirmed. */
  appliedEdits(): (PendingEdit & { seenAt: string })[];
  /** Resolves once the main process has them on disk. */
  keepLost(items: LostItem[], isLast: boolean): Promise<void>;
}

export function heldOf(store: Store, id: string | undefined): Held | undefined {
  return id === undefined ? undefined : store.get(store.keyOf(id));
}

/** Whether this atom tells of access that the store did not have, or could not be sure of. */
export function isNewsOver(held: Held | undefined, { role }: Atom): boolean {
  return !held || held.isDoubted || held.role !== (role || undefined);
}

export function isOwn({ userId }: SyncContext, { ownerId, role }: Atom): boolean {
  return ownerId === undefined ? role === 'owner' : ownerId === userId;
}

export function serverNow(store: Store): number {
  return Date.now() + store.progress.clockSkew;
}

export function keep(context: SyncContext, atom: Atom): void {
  context.store.put(withoutSecret(atom), isOwn(context, atom));
}

export function touch({ watches }: SyncContext, key: Key): void {
  for (const watch of watches) watch.keys.add(key);
}

export function spoilPages({ watches }: SyncContext): void {
  for (const watch of watches) watch.isSpoiled = true;
}

/** Counts each malformed entry once, however many listings hold it. */
export function setAside({ store }: SyncContext, entries: readonly unknown[]): void {
  const known = store.progress.setAside;
  for (const entry of entries) {
    const fingerprint = store.keyOf(JSON.stringify(entry));
    if (known.length < MAX_SET_ASIDE && !known.includes(fingerprint)) known.push(fingerprint);
  }
}
