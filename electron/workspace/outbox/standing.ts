import { TEXT_FIELDS } from '#shared/outbox/edit.ts';
import {
  changesText,
  createdSrc,
  type EditItem,
  type Item,
  idsNamedBy,
  isDelete,
  isRestore,
  isUnsent,
  type MessageItem,
  needsUpload,
  pathsOf,
  textOf,
} from './item.ts';

/** `waiting` for an earlier item that is on its way; `held` by an earlier one that was refused. */
export type Standing = 'ready' | 'waiting' | 'held' | 'refused';

const threadOf = ({ message }: MessageItem): string => JSON.stringify([message.to.toSorted(), message.subject]);

/** The paths that both edits write. A text counts only if `later` was typed on from what `earlier` wrote. */
export function sharedPaths(later: EditItem, earlier: EditItem): string[] {
  const written = pathsOf(earlier);
  return pathsOf(later).filter((path) => {
    const field = TEXT_FIELDS.find((each) => each === path);
    return written.includes(path) && (!field || later.base?.[field] === textOf(earlier.patch, field));
  });
}

/** Without such an edit the server has no atom for later ones to change or point at. */
const bringsAtom = (item: EditItem): boolean => Boolean(item.isNew || item.refusal?.lacksAtom) || isRestore(item);

/**
 * Says of each unsent item whether it may go now. One patch of a push can fail while later ones apply, and a patch
 * to an unseen id creates the atom, so an item waits for every earlier edit of an atom that it names, and for an earlier
 * create with its atom's `src`, which is the same atom under another id.
 *
 * A refused create or restore holds all that names its atom. Any other refused edit holds only what writes over it.
 *
 * A delete or a restore also affects descendants that no patch names. So a delete goes only after earlier edits have
 * arrived, when its tree can be checked, and nothing overtakes a restore. Messages to one conversation keep their order.
 */
export function* standings(items: Iterable<Item>, resting: ReadonlySet<string>): Generator<[Item, Standing]> {
  const blockers = new Map<string, 'waiting' | 'held'>();
  const blockersBySrc = new Map<string | undefined, 'waiting' | 'held'>();
  const namedByTransfers = new Set<string>();
  const threads = new Set<string>();
  const stuckEdits = new Map<string, EditItem[]>();
  let isEditAhead = false;
  let restore: 'none' | 'inPush' | 'leftBehind' = 'none';

  const standingOf = (item: Item): Standing => {
    if (item.refusal) return 'refused';
    const blocks = idsNamedBy(item).map((id) => blockers.get(id));
    if (item.kind === 'edit') blocks.push(blockersBySrc.get(createdSrc(item) ?? item.src));
    if (blocks.includes('held')) return 'held';
    if (item.kind === 'edit' && stuckEdits.get(item.patch.id)?.findLast((edit) => sharedPaths(item, edit).length > 0)) {
      return 'held';
    }
    if (blocks.includes('waiting') || resting.has(item.key) || restore === 'leftBehind') return 'waiting';
    // These reach the server apart from the push that holds the restore, or are checked before it.
    const precedesPush = item.kind === 'message' || needsUpload(item) || (changesText(item) && !item.isNew);
    if (precedesPush && restore === 'inPush') return 'waiting';
    if (item.kind === 'message') return threads.has(threadOf(item)) ? 'waiting' : 'ready';
    const wouldOvertake = isEditAhead || namedByTransfers.has(item.patch.id);
    return isDelete(item) && wouldOvertake ? 'waiting' : 'ready';
  };

  for (const item of items) {
    if (!isUnsent(item)) continue;
    const standing = standingOf(item);
    yield [item, standing];
    const isStuck = standing === 'refused' || standing === 'held';
    if (isStuck && item.kind === 'edit' && !bringsAtom(item)) {
      const earlier = stuckEdits.get(item.patch.id);
      if (earlier) earlier.push(item);
      else stuckEdits.set(item.patch.id, [item]);
      continue;
    }
    const block = isStuck ? 'held' : 'waiting';
    if (item.kind === 'edit') blockers.set(item.patch.id, block);
    if (createdSrc(item)) blockersBySrc.set(createdSrc(item), block);
    if (isStuck) continue;
    if (item.kind === 'message') threads.add(threadOf(item));
    if (item.kind === 'message' || needsUpload(item)) {
      for (const id of idsNamedBy(item)) namedByTransfers.add(id);
      continue;
    }
    if (standing === 'waiting' || !isDelete(item)) isEditAhead = true;
    if (isRestore(item)) restore = standing === 'ready' ? 'inPush' : 'leftBehind';
  }
}
