import { randomUUID } from 'node:crypto';
import { isEqual, pickBy } from 'es-toolkit';
import { get } from 'es-toolkit/compat';
import { type DraftPatch, TEXT_FIELDS } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import type { PushAnswer } from '#shared/worklyn/sync-client.ts';
import { newEditItem } from './enqueue.ts';
import { type EditItem, idsNamedBy, isUnsent, textOf, withIds } from './item.ts';
import { noteKeeping, replacedRivals } from './keep-both.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

export interface Settled {
  applied: { item: EditItem; atom: Atom }[];
  renames: Map<string, string>;
  busyKeys: string[];
}

/** The server remembers its answer to an `opId`, so another try needs another one. */
export function asNewTry(item: EditItem): EditItem {
  return { ...item, opId: randomUUID(), attempted: false, rivals: undefined, refusal: undefined };
}

/** What a `renamed` create still has to write to the atom that the server already held. */
function remainder({ patch, yields }: EditItem, held: Atom): DraftPatch | undefined {
  const set = pickBy(patch.set ?? {}, (value, path) => {
    const current = get(held, path.split('.'));
    return path !== 'created' && path !== 'src' && (yields ? current === undefined : !isEqual(current, value));
  });
  const join = (patch.join ?? []).filter((id) => !held.parents?.includes(id));
  return Object.keys(set).length + join.length > 0 ? { id: held.id, type: held.type, set, join } : undefined;
}

function afterRename(item: EditItem, held: Atom): EditItem {
  const patch = remainder(item, held);
  if (!patch) return { ...item, isNew: false, patch: { id: held.id, type: held.type }, applied: 'reread' };
  // The user never saw that atom's text, so none of it is a base.
  const base = Object.fromEntries(TEXT_FIELDS.filter((field) => textOf(patch, field)).map((field) => [field, '']));
  // Bytes belong to an id, so they go up again under this one.
  if (item.stagedId) delete patch.set?.['metadata.stored'];
  const stagedId = item.yields && held.metadata?.stored ? undefined : item.stagedId;
  return { ...asNewTry(item), isNew: false, patch, base, stagedId };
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
      put({ ...item, applied: answer.cursor, rivals: undefined });
      settled.applied.push({ item, atom: answer.atom });
      for (const rival of replacedRivals(item, answer.atom)) {
        store.history.record(item.patch, rival.field, rival.text, 'conflict');
        writer.put(newEditItem(noteKeeping(rival, answer.atom), writer));
      }
    } else if (answer.status === 'renamed') {
      put(afterRename(item, answer.atom));
      settled.renames.set(item.patch.id, answer.atom.id);
      store.rememberRename(item.patch.id, answer.atom.id);
    } else if (answer.code === 'busy' || answer.code === 'unauthorised') {
      settled.busyKeys.push(item.key);
    } else if (answer.code === 'parentDeleted' && settled.busyKeys.length > 0) {
      // The busy patch before it may be the restore of its ancestor.
      put(asNewTry(item));
    } else {
      put({ ...item, refusal: { reason: answer.message } });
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
