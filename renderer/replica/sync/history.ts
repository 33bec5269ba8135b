import type { CallResult } from '#shared/http/call.ts';
import { success } from '#shared/result.ts';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import { type Change, type Pull, pullChanges } from '#shared/worklyn/sync-client.ts';
import type { Landmark, SyncProgress } from '../store/progress.ts';
import type { Key, Store } from '../store/store.ts';
import { isOwn, type SyncContext } from './context.ts';

// A server restored from a backup gives the cursors that it lost to other writes. What it loses is always the end of
// the feed, so the last few changes are remembered, and compared on each connection.

const LANDMARKS = 8;

const idOf = ({ atom, gone }: Change): string => atom?.id ?? gone!;

export function rememberChanges(progress: SyncProgress, changes: readonly Change[]): void {
  const latest = changes.slice(-LANDMARKS).map((change): Landmark => {
    const { cursor, atom } = change;
    return { cursor, id: idOf(change), updated: atom && Date.parse(atom.updated) };
  });
  progress.landmarks = [...(progress.landmarks ?? []), ...latest].slice(-LANDMARKS);
}

/** After a head was taken, the changes that led up to it serve as landmarks. */
export async function findLandmarks({ store, transport }: SyncContext, signal: AbortSignal): Promise<CallResult<void>> {
  const cursor = store.progress.cursor ?? 0;
  store.progress.landmarks = [];
  // The feed may no longer reach far back.
  for (const since of new Set(cursor > 0 ? [Math.max(0, cursor - LANDMARKS), cursor - 1] : [])) {
    const pull = await pullChanges(transport, since, signal);
    if (!pull.ok) return pull.code === 'oversized' ? success() : pull;
    if (pull.value.reload) continue;
    rememberChanges(
      store.progress,
      pull.value.changes.filter((change) => change.cursor <= cursor),
    );
    break;
  }
  return success();
}

function contradicts(context: SyncContext, pull: Pull, landmarks: Landmark[]): boolean {
  const { changes } = pull;
  const ours = context.store.progress.cursor ?? 0;
  const showsEveryNewRow = !pull.more && changes.filter(({ cursor }) => cursor > ours).length === pull.cursor - ours;
  const lastCursors = new Map(landmarks.map(({ id, cursor }) => [id, cursor]));
  return landmarks.some(({ cursor, id, updated }) => {
    // `gone` may name the root of the atom that a row is about, so it says nothing here.
    if (updated === undefined) return false;
    if (changes.some((change) => change.cursor === cursor && change.atom && change.atom.id !== id)) return true;
    const { atom, cursor: namedAt } = changes.find((change) => change.atom?.id === id) ?? {};
    if (!atom) return false;
    // Each write to an own atom has a row, so with no later row there can be no later version.
    const isLastWrite =
      showsEveryNewRow && namedAt === cursor && lastCursors.get(id) === cursor && isOwn(context, atom);
    return isLastWrite ? Date.parse(atom.updated) !== updated : Date.parse(atom.updated) < updated;
  });
}

/** The ids of an own atom and its ancestors, if only a change to one of them could take it away. */
async function lineageOf(store: Store, id: string): Promise<Set<string> | undefined> {
  const lineage = new Set<string>();
  for (let next: string | undefined = id; next !== undefined && !lineage.has(next); ) {
    const key: Key = store.keyOf(next);
    const held = store.get(key);
    if (!held?.isOwn || held.isDoubted) return undefined;
    const [atom] = await store.read([key]);
    if (!atom || atom.expiresAt) return undefined;
    lineage.add(next);
    next = atom.parent;
  }
  return lineage;
}

/** A missing row proves nothing. Its atom does, if that is older than it was, or gone with no change to say why. */
async function isUndone(
  context: SyncContext,
  { id, updated = 0 }: Landmark,
  signal: AbortSignal,
): Promise<CallResult<boolean>> {
  const { store, transport } = context;
  const page = await listAtoms(transport, { id, fields: 'id' }, signal);
  if (!page.ok) return page;
  const [atom] = page.value.atoms;
  if (atom) return success(Date.parse(atom.updated) < updated);
  const lineage = page.value.malformed.length === 0 && id.isWellFormed() && (await lineageOf(store, id));
  if (!lineage) return success(false);
  for (let since = store.progress.cursor ?? 0; ; ) {
    const pull = await pullChanges(transport, since, signal);
    if (!pull.ok) return pull;
    const { changes, malformed, reload, more, cursor } = pull.value;
    if (reload || malformed.length > 0 || changes.some((change) => lineage.has(idOf(change)))) return success(false);
    if (!more) return success(true);
    since = cursor;
  }
}

/** Whether the server's feed is no longer the one that the committed cursor belongs to. */
export async function isAnotherHistory(context: SyncContext, signal: AbortSignal): Promise<CallResult<boolean>> {
  const { landmarks = [] } = context.store.progress;
  if (!landmarks[0]) return success(false);
  const pull = await pullChanges(context.transport, Math.max(0, landmarks[0].cursor - 1), signal);
  if (!pull.ok) return pull.code === 'oversized' ? success(false) : pull;
  if (contradicts(context, pull.value, landmarks)) return success(true);
  const named = new Set(pull.value.changes.map(idOf));
  const unnamed = landmarks.findLast(({ id, updated }) => updated !== undefined && !named.has(id));
  const undone = unnamed ? await isUndone(context, unnamed, signal) : success(false);
  // Any other refusal of one atom must not keep the feed from being read.
  return undone.ok || undone.code === 'offline' ? undone : success(false);
}
