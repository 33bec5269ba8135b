import { isEqual } from 'es-toolkit';
import { type Atom, PRIVATE_TYPE } from '#shared/worklyn/atom.ts';
import type { Change } from '#shared/worklyn/sync-client.ts';
import { Flag } from '../store/catalog.ts';
import { doubtBelow, withdraw } from './access.ts';
import { isOwn, keep, type SyncContext, setAside, spoilPages, touch, withoutSecret } from './context.ts';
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
  newest: number;
}

/**
 * A change shows an atom as it is now, not what happened to it. A revoke and a new share, or a delete and a restore,
 * can so arrive as one change, or as one that changes nothing, while the tree below it changed unseen.
 */
async function applyAtom(context: SyncContext, atom: Atom, circumstances: Circumstances): Promise<void> {
  const { store } = context;
  const { catalog } = store;
  const key = catalog.keyOf(atom.id);
  const row = catalog.find(key);
  const isRepeat =
    row >= 0 &&
    catalog.rows.updated[row] === Date.parse(atom.updated) &&
    isEqual(await store.readRows([row]), [withoutSecret(atom)]);
  const mayHideMore = circumstances.hasGaps || isRepeat;
  const isNew = row < 0 || catalog.has(row, Flag.doubted);
  const isJustMade = row < 0 && Date.parse(atom.created) > circumstances.newest;
  const hasOtherRole = row >= 0 && !catalog.hasRole(row, atom.role);
  keep(context, atom, key);
  touch(context, key);

  const needsTree = isOwn(context, atom)
    ? (isNew && !(isJustMade && atom.created === atom.updated)) || (mayHideMore && circumstances.overlapsListings)
    : isNew || hasOtherRole || mayHideMore;
  if (!needsTree) return;
  if (!isJustMade) spoilPages(context);
  doubtBelow(store, key);
  planTree(store, atom);
  const isPlainAddition = isJustMade && !mayHideMore && catalog.findId(atom.parent) >= 0;
  if (!isOwn(context, atom) && !isPlainAddition) planShared(store);
}

/** The changes, the reads that they call for and the cursor make one transaction. */
export function applyChanges(
  context: SyncContext,
  { changes, malformed, cursor, hasGaps }: ChangeBatch,
): Promise<void> {
  const { store } = context;
  return store.transact(async () => {
    const { progress } = store;
    const overlapsListings = store.jobs.get('head') !== undefined || (progress.cursor ?? 0) < progress.listedUntil;
    const circumstances = { hasGaps, overlapsListings, newest: progress.newest };
    for (const { atom, gone } of changes) {
      if (!atom) await withdraw(context, gone!, 'gone');
      else if (atom.deleted) await withdraw(context, atom.id, 'deleted');
      else if (atom.type !== PRIVATE_TYPE) await applyAtom(context, atom, circumstances);
      if (atom?.deleted) progress.newest = Math.max(progress.newest, Date.parse(atom.updated));
    }
    setAside(context, malformed);
    progress.cursor = cursor;
  });
}
