import { chunk, sumBy } from 'es-toolkit';
import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { digestsOf, idDigest, textDigests } from '#shared/outbox/deleted.ts';
import { failure, success } from '#shared/result.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { getAtom, listAtoms, MAX_PAGE_SIZE } from '#shared/worklyn/atoms-client.ts';
import { applyPatch } from '#shared/worklyn/patch.ts';
import { type EditItem, type Item, idsNamedBy, isDelete, isUnsent, pathsOf } from './item.ts';
import type { Queue } from './queue.ts';
import { READS_AT_ONCE } from './read-atoms.ts';
import type { Written, WrittenSince } from './written-since.ts';

const UNCHECKED = 'Part of it is malformed on the server, so the app cannot tell what deleting it would remove.';

interface Context {
  queue: Queue;
  feed: WrittenSince;
  transport: Transport;
  signal: AbortSignal;
}

/** The atoms written since the oldest of the deletes was made, or `undefined` when the feed cannot tell. */
async function readWritten(deletes: EditItem[], { feed }: Context): Promise<CallResult<Written[] | undefined>> {
  const cursors = deletes.flatMap(({ seen }) => seen?.cursor ?? []);
  // Past this many pages, reading the trees is cheaper.
  const mostPages = sumBy(deletes, ({ seen }) => seen?.digests.length ?? 0);
  return cursors.length > 0 ? feed.read(Math.min(...cursors), mostPages) : success(undefined);
}

/** Whatever enters a tree is named by the feed, at least by its root, and so is every write inside it. */
function mayHaveChanged({ seen }: EditItem, written: Written[] | undefined): boolean {
  if (!written || seen?.cursor === undefined) return true;
  const digests = new Set(seen.digests);
  return written.some(({ id, parent, texts }) =>
    digests.has(id) ? texts.some((text) => !digests.has(text)) : parent !== undefined && digests.has(parent),
  );
}

async function readChildren(parent: string, { transport, signal }: Context): Promise<CallResult<Atom[]>> {
  const children: Atom[] = [];
  for (let before: string | undefined, more = true; more; ) {
    const page = await listAtoms(transport, { parent, before, limit: MAX_PAGE_SIZE }, signal);
    if (!page.ok) return isTemporary(page) ? page : success(children);
    if (page.value.malformed.length > 0) return failure('malformed', 'An item in it is malformed.');
    children.push(...page.value.atoms);
    ({ before, more } = page.value);
  }
  return success(children);
}

/** The root first. Empty when the server has no such atom, or has deleted it already. */
async function readTree(id: string, context: Context): Promise<CallResult<Atom[]>> {
  const root = await getAtom(context.transport, id, context.signal);
  if (!root.ok) return isTemporary(root) ? root : success([]);
  const tree = new Map([[id, root.value]]);
  for (let level = [id]; level.length > 0; ) {
    const next: string[] = [];
    for (const group of chunk(level, READS_AT_ONCE)) {
      for (const children of await Promise.all(group.map((parent) => readChildren(parent, context)))) {
        if (!children.ok) return children;
        for (const child of children.value) {
          if (!tree.has(child.id)) next.push(child.id);
          tree.set(child.id, child);
        }
      }
    }
    level = next;
  }
  return success([...tree.values()]);
}

function hasUnseenText({ seen, queuedAt }: EditItem, queue: Queue): (atom: Atom) => boolean {
  const digests = new Set(seen?.digests);
  if (seen) return (atom) => textDigests(atom).some((digest) => !digests.has(digest));
  // Version 0.1.0 noted no texts, and neither does a replica that is too busy. Then only the time can tell.
  return ({ id, updated }) => Date.parse(updated) > queuedAt && queue.editsOf(id).every(isUnsent);
}

/** Those that the user moved before the delete, and that are still in place because the move did not go. */
function unmovedIds({ seq, patch }: EditItem, queue: Queue): string[] {
  if (queue.tally.refused === 0) return [];
  const edits = queue.items.values().filter((item): item is EditItem => item.kind === 'edit' && item.seq < seq);
  const moves = edits.filter((item) => isUnsent(item) && !item.isNew && pathsOf(item).includes('parent'));
  return [...moves.map((move) => move.patch.id).filter((id) => id !== patch.id)];
}

/** The notes of clashes that were found in its tree after the delete was made. They wait behind it in the queue. */
function clashNotesIn({ seen, seq }: EditItem, queue: Queue): Atom[] {
  const digests = new Set(seen?.digests);
  const isInside = (item: Item): item is EditItem =>
    item.kind === 'edit' &&
    item.keepsClash === true &&
    item.seq > seq &&
    isUnsent(item) &&
    idsNamedBy(item).some((id) => digests.has(idDigest(id)));
  const notes = queue.items.values().filter(isInside);
  return [...notes.map(({ patch, queuedAt }) => applyPatch(undefined, patch, new Date(queuedAt).toISOString()))];
}

function named([first, ...others]: Atom[]): string {
  const title = first?.name ? `“${first.name.slice(0, 80).toWellFormed()}”` : `a ${first?.type.replaceAll('_', ' ')}`;
  return others.length > 0 ? `${title} and ${others.length} more` : title;
}

function questionAbout(item: EditItem, tree: Atom[], unmoved: string[], queue: Queue): string | undefined {
  const unseen = tree.filter(hasUnseenText(item, queue));
  if (unseen.length > 0) return `Deleting it would remove text that was written elsewhere, in ${named(unseen)}.`;
  const left = tree.filter(({ id }) => unmoved.includes(id));
  return left.length > 0 ? `Deleting it would also remove ${named(left)}, which could not be moved out.` : undefined;
}

/**
 * Turns into a question each delete of `batch` that would remove something its user did not mean to remove.
 * The value says whether any was.
 */
export async function holdRiskyDeletes(batch: EditItem[], context: Context): Promise<CallResult<boolean>> {
  const { queue } = context;
  const deletes = batch.filter(isDelete);
  const written = await readWritten(deletes, context);
  if (!written.ok) return written;
  let isAnyHeld = false;
  for (const item of deletes) {
    const unmoved = item.wasAsked ? [] : unmovedIds(item, queue);
    const notes = queue.tally.clashNotes > 0 ? clashNotesIn(item, queue) : [];
    if (unmoved.length + notes.length === 0 && !mayHaveChanged(item, written.value)) continue;
    const tree = await readTree(item.patch.id, context);
    if (!tree.ok && tree.code !== 'malformed') return tree;
    if (tree.ok && tree.value.length > 0) tree.value.push(...notes);
    // One odd atom must not hold up the whole queue.
    const reason = tree.ok ? questionAbout(item, tree.value, unmoved, queue) : !item.wasAsked && UNCHECKED;
    if (!reason || !queue.isCurrent(item)) continue;
    // "Delete anyway" then covers what the question was about, and nothing written after it.
    const seen = tree.ok ? { digests: digestsOf(tree.value) } : item.seen;
    queue.write((writer) => writer.put({ ...item, seen, wasAsked: true, refusal: { reason, isQuestion: true } }));
    isAnyHeld = true;
  }
  return success(isAnyHeld);
}
