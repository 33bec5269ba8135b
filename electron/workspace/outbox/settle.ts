import type { Atom } from '#shared/worklyn/atom.ts';
import type { PushAnswer } from '#shared/worklyn/sync-client.ts';
import { asNewTry, asTyped, type EditItem, idsNamedBy, isUnsent, withIds } from './item.ts';
import { keepBoth } from './keep-both.ts';
import type { QueueWriter } from './queue.ts';
import { afterRename } from './renamed.ts';
import type { OutboxStore } from './store.ts';

export interface Settled {
  applied: { item: EditItem; atom: Atom }[];
  renames: Map<string, string>;
  busyKeys: string[];
}

/** Writes down the answers to one push. */
export function settle(store: OutboxStore, writer: QueueWriter, batch: EditItem[], answers: PushAnswer[]): Settled {
  const settled: Settled = { applied: [], renames: new Map(), busyKeys: [] };
  const { items } = store.queue;
  for (const [index, answer] of answers.entries()) {
    const item = batch[index] as EditItem;
    const isDiscarded = !items.has(item.key);
    const put = (next: EditItem): void => (isDiscarded ? undefined : writer.put(next));
    if (answer.status === 'applied') {
      put({ ...item, applied: answer.cursor, rivals: undefined, merges: undefined });
      settled.applied.push({ item, atom: answer.atom });
      keepBoth(store, writer, item, answer.atom, answer.cursor);
    } else if (answer.status === 'renamed') {
      put(afterRename(asTyped(item), answer.atom, store.queue));
      settled.renames.set(item.patch.id, answer.atom.id);
      store.rememberRename(item.patch.id, answer.atom.id);
    } else if (answer.code === 'busy' || answer.code === 'unauthorised') {
      settled.busyKeys.push(item.key);
    } else if (answer.code === 'parentDeleted' && settled.busyKeys.length > 0) {
      // The busy patch before it may be the restore of its ancestor.
      put(asNewTry(item));
    } else {
      put({ ...asTyped(item), refusal: { reason: answer.message } });
    }
  }

  if (settled.renames.size === 0) return settled;
  const inBatch = new Set(batch.map(({ key }) => key));
  for (const item of items.values()) {
    if (inBatch.has(item.key) || !isUnsent(item) || !idsNamedBy(item).some((id) => settled.renames.has(id))) continue;
    writer.put(withIds(item, (id) => settled.renames.get(id) ?? id));
  }
  return settled;
}
