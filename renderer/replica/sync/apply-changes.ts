import { isEqual } from 'es-toolkit';
import { type Atom, PRIVATE_TYPE, withoutSecret } from '#shared/worklyn/atom.ts';
import type { Change } from '#shared/worklyn/sync-client.ts';
import type { Key, Store } from '../store/store.ts';
import { doubtBelow, withdraw } from './access.ts';
import { heldOf, isNewsOver, isOwn, keep, type SyncContext, setAside, spoilPages, touch } from './context.ts';
import { rememberChanges } from './history.ts';
import { planShared, planTree } from './plan.ts';

export interface ChangeBatch {
  changes: Change[];
  malformed: unknown[];
  cursor: number;
  /** The server left rows out, as it does when it names an atom once for several writes. */
  hasGaps: boolean;
}

interface Circumstances {
  hasGaps: boolean;
  /** A listing may have been read while a tree was deleted for a moment. */
  overlapsListings: boolean;
}

async function isRepeat(store: Store, key: Key, atom: Atom): Promise<boolean> {
  if (store.get(key)?.updated !== Date.parse(atom.updated)) return false;
  return isEqual(await store.read([key]), [withoutSecret(atom)]);
}

/** `created` can be set by a writer, and says nothing when that writer's clock was ahead. */
function isUnseen({ progress }: Store, { created, updated }: Atom): boolean {
  return Date.parse(created) > progress.knownUntil && Date.parse(created) <= Date.parse(updated);
}

/**
 * A change shows an atom as it is now, not what happened to it. A revoke and a new share, or a delete and a restore,
 * can so arrive as one change, or as one that changes nothing, while the tree below it changed unseen.
 */
async function applyAtom(context: SyncContext, atom: Atom, circumstances: Circumstances): Promise<void> {
  const { store } = context;
  const key = store.keyOf(atom.id);
  const held = store.get(key);
  // All of an own tree is always in the feed, so only a listing can have missed a part of it.
  const isExposed = !isOwn(context, atom) || circumstances.overlapsListings;
  const mayHideMore = isExposed && (circumstances.hasGaps || (await isRepeat(store, key, atom)));
  const isChanged = isNewsOver(held, atom);
  const isJustMade = !held && !mayHideMore && (context.isMadeHere(atom.id) || isUnseen(store, atom));
  keep(context, atom);
  touch(context, key);

  if (!isChanged && !mayHideMore) return;
  if (isJustMade && (isOwn(context, atom) || context.isMadeHere(atom.id))) return;
  planTree(store, atom);
  doubtBelow(store, key);
  // Another's new atom under a held one may have been moved in with a tree, but changes no access around it.
  if (isJustMade && heldOf(store, atom.parent)) return;
  spoilPages(context);
  if (!isOwn(context, atom)) planShared(store);
}

/** The changes, the reads that they call for and the cursor make one transaction. */
export function applyChanges(
  context: SyncContext,
  { changes, malformed, cursor, hasGaps }: ChangeBatch,
): Promise<void> {
  const { store } = context;
  return store.transact(async () => {
    const { progress } = store;
    // A listing that is only queued has missed nothing yet.
    const isListing = progress.hasListedSince || context.watches.size > 0;
    const overlapsListings = isListing || (progress.cursor ?? 0) < progress.listedUntil;
    const circumstances = { hasGaps, overlapsListings };
    for (const { atom, gone } of changes) {
      if (!atom) await withdraw(context, gone!, 'gone');
      else if (atom.deleted) await withdraw(context, atom.id, 'deleted');
      else if (atom.type !== PRIVATE_TYPE) await applyAtom(context, atom, circumstances);
      if (atom?.deleted) progress.knownUntil = Math.max(progress.knownUntil, Date.parse(atom.created));
    }
    setAside(context, malformed);
    rememberChanges(progress, changes);
    progress.cursor = cursor;
  });
}
