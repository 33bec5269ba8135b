import { changesText, createdSrc, type Item, idsNamedBy, isUnsent, type MessageItem, needsUpload } from './item.ts';

/** `waiting` for an earlier item that is on its way; `held` by an earlier one that was refused. */
export type Standing = 'ready' | 'waiting' | 'held' | 'refused';

const threadOf = ({ message }: MessageItem): string => JSON.stringify([message.to.toSorted(), message.subject]);

/**
 * Says of each unsent item whether it may go now. One patch of a push can fail while later ones apply, and a patch
 * to an unseen id creates the atom, so an item waits for every earlier edit of an atom that it names, and for an earlier
 * create with its atom's `src`, which is the same atom under another id.
 *
 * A delete or a restore also affects descendants that no patch names. So a delete never overtakes an earlier edit,
 * and nothing overtakes a restore. Messages to one conversation keep their order.
 */
export function* standings(items: Iterable<Item>, resting: ReadonlySet<string>): Generator<[Item, Standing]> {
  const blockers = new Map<string, 'waiting' | 'held'>();
  const blockersBySrc = new Map<string | undefined, 'waiting' | 'held'>();
  const namedByTransfers = new Set<string>();
  const threads = new Set<string>();
  let isEditLeftBehind = false;
  let restore: 'none' | 'inPush' | 'leftBehind' = 'none';

  const standingOf = (item: Item): Standing => {
    if (item.refusal) return 'refused';
    const blocks = idsNamedBy(item).map((id) => blockers.get(id));
    if (item.kind === 'edit') blocks.push(blockersBySrc.get(createdSrc(item) ?? item.src));
    if (blocks.includes('held')) return 'held';
    if (blocks.includes('waiting') || resting.has(item.key) || restore === 'leftBehind') return 'waiting';
    // These reach the server apart from the push that holds the restore, or are checked before it.
    const precedesPush = item.kind === 'message' || needsUpload(item) || changesText(item);
    if (precedesPush && restore === 'inPush') return 'waiting';
    if (item.kind === 'message') return threads.has(threadOf(item)) ? 'waiting' : 'ready';
    const wouldOvertake = isEditLeftBehind || namedByTransfers.has(item.patch.id);
    return item.patch.set?.deleted === true && wouldOvertake ? 'waiting' : 'ready';
  };

  for (const item of items) {
    if (!isUnsent(item)) continue;
    const standing = standingOf(item);
    yield [item, standing];
    const isStuck = standing === 'refused' || standing === 'held';
    const block = isStuck ? 'held' : 'waiting';
    if (item.kind === 'edit') blockers.set(item.patch.id, block);
    if (createdSrc(item)) blockersBySrc.set(createdSrc(item), block);
    if (isStuck) continue;
    if (item.kind === 'message') threads.add(threadOf(item));
    if (item.kind === 'message' || needsUpload(item)) {
      for (const id of idsNamedBy(item)) namedByTransfers.add(id);
      continue;
    }
    if (standing === 'waiting') isEditLeftBehind = true;
    if (item.patch.set?.deleted === false || item.patch.unset?.includes('deleted')) {
      restore = standing === 'ready' ? 'inPush' : 'leftBehind';
    }
  }
}
