import { omit } from 'es-toolkit';
import type { Transport } from '#shared/http/transport.ts';
import type { LostItem } from '#shared/ipc/lost.ts';
import type { PendingEdit } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import type { Store } from '../store/store.ts';

const MAX_SET_ASIDE = 1000;

/** What the feed did while one page was on its way, which that page must not undo. */
export interface Watch {
  keys: Set<number>;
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

export const SECRET_TYPE = 'secret';

export function withoutSecret(atom: Atom): Atom {
  return atom.type === SECRET_TYPE ? omit(atom, ['content', 'src', 'metadata']) : atom;
}

export function isOwn({ userId }: SyncContext, { ownerId, role }: Atom): boolean {
  return ownerId === undefined ? role === 'owner' : ownerId === userId;
}

export function serverNow(store: Store): number {
  return Date.now() + store.progress.clockSkew;
}

export function keep(context: SyncContext, atom: Atom, key: number): void {
  context.store.put(withoutSecret(atom), key, isOwn(context, atom));
}

export function touch({ watches }: SyncContext, key: number): void {
  for (const watch of watches) watch.keys.add(key);
}

export function spoilPages({ watches }: SyncContext): void {
  for (const watch of watches) watch.isSpoiled = true;
}

/** Counts each malformed entry once, however many listings hold it. */
export function setAside({ store }: SyncContext, entries: readonly unknown[]): void {
  const known = store.progress.setAside;
  for (const entry of entries) {
    const fingerprint = store.catalog.keyOf(JSON.stringify(entry));
    if (known.length < MAX_SET_ASIDE && !known.includes(fingerprint)) known.push(fingerprint);
  }
}
