import { chunk, isEqual, omit, sortBy } from 'es-toolkit';
import type { LostItem } from '#shared/ipc/lost.ts';
import { TEXT_FIELDS } from '#shared/outbox/edit.ts';
import { isPutBack, MERGE_METADATA, putBackOf, writesOf } from '#shared/outbox/text-writes.ts';
import { type Atom, canWrite, withoutSecret } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import type { Reread } from '../store/progress.ts';
import type { Key, Store } from '../store/store.ts';
import { type SyncContext, serverNow } from './context.ts';

const ATOMS_AT_ONCE = 500;

/** What a writer chose, as opposed to what the server adds. */
function contentOf(atom: Atom): Record<string, unknown> {
  const { parents = [], refs = {}, metadata = {}, ...fields } = omit(atom, ['role', 'ownerId', 'updated', 'deleted']);
  return { ...fields, refs, metadata: omit(metadata, MERGE_METADATA), parents: parents.toSorted() };
}

/** As the read that has just ended found them. */
async function readFromServer(store: Store, keys: Key[]): Promise<(Atom | undefined)[]> {
  return (await store.read(keys)).map((atom, at) => (store.get(keys[at]!)?.isDoubted ? undefined : atom));
}

function isLost({ atom, onServer }: LostItem): boolean {
  if (atom.deleted || !canWrite(atom.role ?? 'owner')) return false;
  if (!onServer) return true;
  // An edit that waited in the outbox may have brought a text back already.
  const back = TEXT_FIELDS.filter((field) =>
    isPutBack(
      { updated: Date.parse(atom.updated), writes: writesOf(atom, field) },
      { putBack: putBackOf(onServer, field), writes: writesOf(onServer, field) },
    ),
  );
  return !isEqual(omit(contentOf(atom), back), omit(contentOf(onServer), back));
}

/**
 * After a complete read, gives what was held before it and the server has lost, in batches. It gives nothing unless the
 * server has gone back in time: after an ordinary `reload`, what is missing was deleted elsewhere.
 */
export async function* findLost(context: SyncContext, { isRestored, editKeys }: Reread): AsyncGenerator<LostItem[]> {
  const { store } = context;
  const now = serverNow(store);
  let hasOlder = false;
  /** The backup was made after this time, since the server still has a version that was written then. */
  let agreedUntil = -Infinity;
  await store.baseline.forEach(now, (_key, ours, theirs = Infinity) => {
    if (theirs < ours) hasOlder = true;
    if (theirs === ours) agreedUntil = Math.max(agreedUntil, ours);
  });
  if (!isRestored && !hasOlder) return;

  // An edit that the server had confirmed, but that never came through the feed, is in no stored version.
  const inDoubt = new Set(editKeys);
  const applied = context.appliedEdits().filter(({ key }) => inDoubt.has(key));
  const edits = Map.groupBy(sortBy(applied, ['seq']), ({ patch }) => store.keyOf(patch.id));
  const suspects = [...edits.keys()];
  await store.baseline.forEach(now, (key, ours, theirs = Number.NaN) => {
    const isChangedSince = theirs > ours;
    if (!edits.has(key) && (theirs < ours || ours > agreedUntil || (isRestored && !isChangedSince))) suspects.push(key);
  });

  for (const keys of chunk(suspects, ATOMS_AT_ONCE)) {
    const [held, found] = await Promise.all([store.baseline.read(keys), readFromServer(store, keys)]);
    const items = keys.flatMap((key, at) => {
      let atom = held[at];
      for (const { patch, isNew, seenAt } of edits.get(key) ?? []) {
        if (atom || isNew) atom = applyPatch(atom, { ...patch, quiet: true }, found[at]?.created ?? seenAt);
      }
      return atom ? { atom: withoutSecret(atom), onServer: found[at] } : [];
    });
    yield items.filter(isLost);
  }
}
