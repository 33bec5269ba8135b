import { randomUUID } from 'node:crypto';
import { pickBy, sortBy } from 'es-toolkit';
import { TEXT_FIELDS } from '#shared/outbox/edit.ts';
import { discardItems } from './discard.ts';
import { newEditItem } from './enqueue.ts';
import { asNewTry, type EditItem, type Item, isUnsent, pathsOf, stagedIdsOf, textOf } from './item.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

/** These stand well at the top level. Any other text becomes a note, except that a secret must stay one. */
const KEPT_TYPES = ['task', 'note', 'project', 'secret'];

const hasText = ({ patch }: EditItem): boolean => TEXT_FIELDS.some((field) => textOf(patch, field));

export function canSaveAsNew(item: Item): boolean {
  return item.refusal !== undefined && stagedIdsOf(item).length === 0 && (item.kind === 'message' || hasText(item));
}

/** Puts a refused item's text in a new item at the top level, and gives its id. `name` is for a text that has none. */
export function saveAsNew(store: OutboxStore, writer: QueueWriter, item: Item, name: string | undefined): string {
  const create = (type: string, texts: Record<string, string | undefined>, replaced: Item[]): string => {
    const patch = { id: randomUUID(), type, set: pickBy(texts, Boolean) };
    discardItems(store, writer, new Set(replaced.map(({ key }) => key)));
    writer.put(newEditItem({ key: randomUUID(), isNew: true, patch }, writer));
    return patch.id;
  };
  if (item.kind === 'message') return create('note', { content: item.message.text }, [item]);

  const { id, type, set = {} } = item.patch;
  if (item.isNew && KEPT_TYPES.includes(type)) {
    // It only loses its place, so that all that was built on it follows.
    const unplaced = pickBy(set, (_value, path) => path !== 'parent' && !path.startsWith('refs.'));
    writer.put({ ...asNewTry(item), patch: { id, type, set: unplaced } });
    return id;
  }
  // The title and the body are separate edits. A second text for the same field stays, to be saved on its own.
  const others = store.queue
    .editsOf(id)
    .filter((edit) => isUnsent(edit) && canSaveAsNew(edit) && !pathsOf(edit).some((path) => path in set));
  const edits = [item, ...sortBy(others, ['seq']).slice(-1)];
  const typed = (field: string): string | undefined => edits.map(({ patch }) => textOf(patch, field)).find(Boolean);
  return create(
    KEPT_TYPES.includes(type) ? type : 'note',
    { name: typed('name') ?? name, content: typed('content') },
    edits,
  );
}
