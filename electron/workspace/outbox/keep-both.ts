import { randomUUID } from 'node:crypto';
import { type Edit, TEXT_FIELDS, type TextField, type TextWrites } from '#shared/outbox/edit.ts';
import { type ClashNote, writesPath } from '#shared/outbox/text-writes.ts';
import type { Clash } from '#shared/text/merge.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { newEditItem } from './enqueue.ts';
import { type EditItem, textOf } from './item.ts';
import type { QueueWriter } from './queue.ts';
import type { OutboxStore } from './store.ts';

/** What was replaced goes into the account, where its writer finds it too. Without `passages`, the whole text does. */
function noteKeeping(atom: Atom, field: TextField, otherText: string, passages?: Clash[]): Edit {
  const subject = atom.name ? `“${atom.name.slice(0, 80)}”` : `this ${atom.type}`;
  const set = {
    name: `Other ${field === 'name' ? 'title' : 'version'} of ${subject}`,
    content: passages?.map(({ other }) => other.trim()).join('\n\n') ?? otherText,
    // A person holds only contacts.
    [atom.type === 'person' ? 'refs.about' : 'parent']: atom.id,
    ...(passages && { 'metadata.clash': { version: 1, field, passages } satisfies ClashNote }),
  };
  const type = atom.type === 'secret' ? 'secret' : 'note';
  return { key: randomUUID(), isNew: true, patch: { id: randomUUID(), type, set } };
}

/** After the server applied a text edit: logs it, in case it is crossed, and keeps the other side of each clash. */
export function keepBoth(store: OutboxStore, writer: QueueWriter, item: EditItem, atom: Atom, cursor: number): void {
  const keep = (field: TextField, otherText: string, passages?: Clash[]): void => {
    const note = noteKeeping(atom, field, otherText, passages);
    store.history.recordConflict(atom, field, otherText, passages && note.patch.id);
    writer.put(newEditItem({ ...note, keepsClash: true }, writer));
  };
  for (const field of TEXT_FIELDS) {
    const rival = item.rivals?.findLast((each) => each.field === field);
    if (rival) keep(field, rival.text);
    const merge = item.merges?.[field];
    if (!merge) continue;
    // The answer's atom may already hold a later write.
    const writes = item.patch.set?.[writesPath(field)] as TextWrites;
    const confirmed = { updated: Date.parse(atom.updated), writes };
    store.recentWrites.record(
      atom,
      field,
      { text: textOf(item.patch, field) ?? '', writes: merge.log, confirmed },
      cursor,
    );
    // A secret's text must stay masked and out of search, which metadata is not.
    if (merge.clash) keep(field, merge.clash.otherText, atom.type === 'secret' ? undefined : merge.clash.passages);
  }
}
