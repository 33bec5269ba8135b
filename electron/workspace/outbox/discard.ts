import { mapValues } from 'es-toolkit';
import { type EditItem, type Item, idsNamedBy, isUnsent, textOf } from './item.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

/** Removes unsent items, and mends the later ones that were built on them. */
export function discardItems({ queue, unclaim }: OutboxStore, writer: QueueWriter, keys: ReadonlySet<string>): void {
  const neverCreated = new Set<string>();
  const discardedTexts = new Map<string, EditItem[]>();

  const mend = (item: Item): Item => {
    if (idsNamedBy(item).some((id) => neverCreated.has(id))) {
      // Sent as it is, a patch to an unseen id would create half an atom.
      const lacksAtom = item.kind === 'edit' && neverCreated.has(item.patch.id);
      return {
        ...item,
        refusal: { reason: 'The new item that it depends on was discarded.', isFinal: true, lacksAtom },
      };
    }
    const discarded = item.kind === 'edit' && discardedTexts.get(item.patch.id);
    if (!discarded || !item.base) return item;
    // A text that was typed on from a discarded one starts where that one started.
    const base = mapValues(item.base, (text, field) =>
      discarded.reduceRight(
        (start, edit) => (textOf(edit.patch, field) === start ? (edit.base?.[field] ?? start) : start),
        text,
      ),
    );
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
    if (item.base) discardedTexts.set(id, [...(discardedTexts.get(id) ?? []), item]);
  }
}
