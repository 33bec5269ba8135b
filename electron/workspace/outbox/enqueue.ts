import { randomUUID } from 'node:crypto';
import { isEqual, maxBy } from 'es-toolkit';
import { type Edit, TEXT_FIELDS } from '#shared/outbox/edit.ts';
import type { DraftMessage } from '#shared/outbox/message.ts';
import { type EditItem, type MessageItem, textOf, withIds } from './item.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

export type NewEdit = Edit & Pick<EditItem, 'yields' | 'putBack' | 'keepsClash'>;

export function newEditItem(edit: NewEdit, writer: QueueWriter): EditItem {
  return { ...edit, kind: 'edit', seq: writer.nextSeq(), opId: randomUUID(), queuedAt: Date.now() };
}

function changesOnlyText({ patch, base = {} }: EditItem): boolean {
  const { set = {}, unset = [], join = [], leave = [] } = patch;
  return unset.length + join.length + leave.length === 0 && isEqual(Object.keys(set).sort(), Object.keys(base).sort());
}

/** A day of autosaves becomes one patch, as long as none of them has left this computer. */
function continues(next: EditItem, previous: EditItem): boolean {
  if (previous.attempted || previous.refusal || previous.isNew || previous.putBack) return false;
  return changesOnlyText(previous) && changesOnlyText(next) && isEqual(next.base, previous.patch.set);
}

function recordText({ history }: OutboxStore, { patch, base }: EditItem): void {
  for (const field of TEXT_FIELDS) {
    const text = textOf(patch, field);
    if (text === undefined) continue;
    history.recordEdit(patch, field, base?.[field] ?? '', text);
  }
}

export function enqueueEdits(store: OutboxStore, writer: QueueWriter, edits: NewEdit[]): void {
  const latest = new Map<string, EditItem>();
  for (const edit of edits) {
    if (store.queue.items.has(edit.key)) continue;
    const item = withIds(newEditItem(edit, writer), store.currentId);
    if (!item.yields) recordText(store, item);
    const previous = latest.get(item.patch.id) ?? maxBy(store.queue.editsOf(item.patch.id), ({ seq }) => seq);
    // The cursor speaks of the confirmed text, and an earlier edit comes between that and this one.
    if (previous || item.wasRenamed) item.baseCursor = undefined;
    if (previous && continues(item, previous)) {
      item.base = previous.base;
      item.baseCursor = previous.baseCursor;
      item.baseWrites = previous.baseWrites;
      item.baseUpdated = previous.baseUpdated;
      item.rewound = previous.rewound;
      writer.remove(previous);
    }
    writer.put(item);
    latest.set(item.patch.id, item);
  }
}

/** Queues each group whose key has never been queued before. */
export function enqueueOnce(
  store: OutboxStore,
  writer: QueueWriter,
  groups: { key: string; edits: NewEdit[] }[],
): void {
  const fresh = groups.filter(({ key }) => !store.isClaimed(key));
  for (const { key } of fresh) store.claim(key);
  const edits = fresh.flatMap((group) => group.edits);
  enqueueEdits(store, writer, edits);
}

export function enqueueMessage(store: OutboxStore, writer: QueueWriter, key: string, message: DraftMessage): void {
  if (store.queue.items.has(key)) return;
  const item: MessageItem = {
    kind: 'message',
    key,
    seq: writer.nextSeq(),
    queuedAt: Date.now(),
    message,
    uploaded: {},
  };
  writer.put(withIds(item, store.currentId));
}
