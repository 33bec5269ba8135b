import { chunk, isEqual, omit } from 'es-toolkit';
import type { LostItem } from '#shared/ipc/lost.ts';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import { Flag } from '../store/catalog.ts';
import type { Reread } from '../store/database.ts';
import type { Store } from '../store/store.ts';
import { type SyncContext, serverNow, withoutSecret } from './context.ts';

const ATOMS_AT_ONCE = 500;

/** The row that was held when the full read began, and the one that the server has now. Either may be -1. */
type Pair = { before: number; now: number };

/** What a writer chose, as opposed to what the server adds. */
function contentOf(atom: Atom): object {
  const { parents = [], refs = {}, metadata = {}, ...fields } = omit(atom, ['role', 'ownerId', 'updated', 'deleted']);
  return { ...fields, refs, metadata, parents: parents.toSorted() };
}

function currentRow({ catalog }: Store, key: number): number {
  const row = catalog.find(key);
  return catalog.has(row, Flag.doubted) ? -1 : row;
}

async function readRow(store: Store, row: number): Promise<Atom | undefined> {
  return row < 0 ? undefined : (await store.readRows([row]))[0];
}

/** An edit that the server had confirmed, but that never came through the feed, is in no stored version. */
async function lostEdits(context: SyncContext, pairs: Map<number, Pair>, editKeys: string[]): Promise<LostItem[]> {
  const { store } = context;
  const keys = new Set(editKeys);
  const edits = context
    .appliedEdits()
    .filter(({ key }) => keys.has(key))
    .sort((a, b) => a.seq - b.seq);
  const items: LostItem[] = [];
  for (const [id, ofAtom] of Map.groupBy(edits, ({ patch }) => patch.id)) {
    const key = store.catalog.keyOf(id);
    const onServer = await readRow(store, currentRow(store, key));
    let atom = await readRow(store, pairs.get(key)?.before ?? -1);
    pairs.delete(key);
    for (const { patch, isNew, seenAt } of ofAtom) {
      if (atom || isNew) atom = applyPatch(atom, { ...patch, quiet: true }, onServer?.created ?? seenAt);
    }
    if (atom && !atom.deleted) items.push({ atom: withoutSecret(atom), onServer });
  }
  return items;
}

/**
 * After a complete read, gives what was held before it and the server has lost, in batches. It gives nothing unless the
 * server has gone back in time: after an ordinary `reload`, what is missing was deleted elsewhere.
 */
export async function* findLost(context: SyncContext, { isRestored, editKeys }: Reread): AsyncGenerator<LostItem[]> {
  const { store } = context;
  const { catalog } = store;
  const { key, serial, updated, expires } = catalog.rows;
  const pairs = new Map<number, Pair>();
  let hasOlder = false;
  /** The backup was made after this time, since the server still has a version that was written then. */
  let agreedUntil = -Infinity;
  for (const before of catalog.where((row) => catalog.has(row, Flag.baseline) && expires[row]! > serverNow(store))) {
    const now = currentRow(store, key[before]!);
    pairs.set(key[before]!, { before, now });
    if (now >= 0 && updated[now]! < updated[before]!) hasOlder = true;
    if (now >= 0 && updated[now] === updated[before]) agreedUntil = Math.max(agreedUntil, updated[now]!);
  }
  if (!isRestored && !hasOlder) return;

  const mayBeLost = ({ before, now }: Pair): boolean => {
    const isChangedSince = now >= 0 && updated[now]! > updated[before]!;
    const isOlder = now >= 0 && updated[now]! < updated[before]!;
    return isOlder || updated[before]! > agreedUntil || (isRestored && !isChangedSince);
  };
  const isLost = ({ atom, onServer }: LostItem): boolean =>
    canWrite(atom.role ?? 'owner') && !(onServer && isEqual(contentOf(atom), contentOf(onServer)));

  yield* chunk((await lostEdits(context, pairs, editKeys)).filter(isLost), ATOMS_AT_ONCE);
  for (const batch of chunk([...pairs.values()].filter(mayBeLost), ATOMS_AT_ONCE)) {
    const held = await store.read(batch.map(({ before }) => serial[before]!));
    const current = new Map(
      (await store.readRows(batch.flatMap(({ now }) => (now < 0 ? [] : now)))).map((atom) => [atom.id, atom]),
    );
    yield held.flatMap((atom) => (atom ? { atom, onServer: current.get(atom.id) } : [])).filter(isLost);
  }
}
