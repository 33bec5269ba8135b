import { mapValues } from 'es-toolkit';
import { type EditItem, type Item, idsNamedBy, isUnsent } from './item.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

/** Removes unsent items, and mends the later ones that were built on them. */
export function discardItems({ queue, unclaim }: OutboxStore, writer: QueueWriter, keys: ReadonlySet<string>): void {
  const neverCreated = new Set<string>();
  const inheritedBases = new Map<string, EditItem['base']>();

  const mend = (item: Item): Item => {
    if (idsNamedBy(item).some((id) => neverCreated.has(id))) {
      // Sent as it is, a patch to an unseen id would create half an atom.
      return { ...item, refusal: { reason: 'The new item that it depends on was discarded.', isFinal: true } };
    }
    const inherited = item.kind === 'edit' && inheritedBases.get(item.patch.id);
    if (!inherited || !item.base) return item;
    const base = mapValues(item.base, (text, field) => {
      const earlier = inherited[field];
      delete inherited[field];
      return earlier ?? text;
    });
    return { ...item, base };
  };

  for (const item of queue.items.values()) {
    if (!isUnsent(item)) continue;
    if (!keys.has(item.key)) {
      const mended = mend(item);
      if (mended !== item) writer.put(mended);
      continue;
    }
    writer.remove(item);
    if (item.kind !== 'edit') continue;
    // A copy that cannot have arrived may be made again.
    if (item.yields && (item.refusal || !item.attempted)) unclaim(item.key);
    const { id } = item.patch;
    if (item.isNew) neverCreated.add(id);
    inheritedBases.set(id, { ...item.base, ...inheritedBases.get(id) });
  }
}
