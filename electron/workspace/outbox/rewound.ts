import { maxBy, mergeWith, pickBy } from 'es-toolkit';
import { TEXT_FIELDS, type TextField, type TextWrites } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { changesText, type EditItem, isUnsent, textOf } from './item.ts';
import type { Queue } from './queue.ts';
import type { RecentWrites } from './recent-writes.ts';
import type { OutboxStore } from './store.ts';

// A server that was restored from a backup holds an older text than the one that an edit was typed on. To a merge, that
// would look as if someone had deleted the newer words.

/** A text that the server once held, and its `updated` time then. */
export interface Version {
  text: string;
  writes: TextWrites;
  updated: number;
}

export function writesOfBoth(one: TextWrites, other: TextWrites = {}): TextWrites {
  return mergeWith({ ...one }, other, (first = 0, second) => Math.max(first, second));
}

/** The latest version of the text that this computer knows the server to have held. */
export function latestKnown(item: EditItem, field: TextField, recent: RecentWrites): Version | undefined {
  const { text: logged, confirmed } = recent.logOf(item.patch.id, field);
  const text = item.putBack ? textOf(item.patch, field) : item.base?.[field];
  const updated = item.putBack?.updated ?? item.baseUpdated;
  const versions = confirmed ? [{ ...confirmed, text: logged }] : [];
  if (text !== undefined && updated !== undefined)
    versions.push({ text, updated, writes: item.baseWrites?.[field] ?? {} });
  return maxBy(versions, (version) => version.updated);
}

const textEditsOf = (queue: Queue, atomId: string): EditItem[] =>
  queue.editsOf(atomId).filter((edit) => isUnsent(edit) && !edit.refusal && changesText(edit));

/** Any write gives an atom a new time, so a text edit that waits behind another edit is checked before that goes. */
export function textEditsBehind(batch: EditItem[], queue: Queue): EditItem[] {
  return batch
    .filter((item) => !item.isNew && !changesText(item))
    .flatMap(({ patch }) => textEditsOf(queue, patch.id).find(({ baseUpdated }) => baseUpdated !== undefined) ?? []);
}

/** Notes in each text edit of these atoms which of the server's texts are out of date. Says whether any was news. */
export function noteRewound({ queue, recentWrites }: OutboxStore, atoms: Atom[]): boolean {
  const noted = atoms.flatMap((atom) =>
    textEditsOf(queue, atom.id).flatMap((item) => {
      const isNews = (text: string, field: TextField): boolean =>
        item.rewound?.[field] !== text &&
        Date.parse(atom.updated) < (latestKnown(item, field, recentWrites)?.updated ?? 0);
      const texts = Object.fromEntries(TEXT_FIELDS.map((field) => [field, atom[field] ?? '']));
      const news = pickBy(texts, (text, field) => isNews(text, field as TextField));
      return Object.keys(news).length > 0 ? { ...item, rewound: { ...item.rewound, ...news } } : [];
    }),
  );
  if (noted.length > 0) queue.write((writer) => noted.forEach(writer.put));
  return noted.length > 0;
}
