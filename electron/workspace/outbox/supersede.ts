import { omit, pick, sortBy, sumBy } from 'es-toolkit';
import { TEXT_FIELDS } from '#shared/outbox/edit.ts';
import { asNewTry, type EditItem, isUnsent, pathsOf, textOf } from './item.ts';
import type { Queue, QueueWriter } from './queue.ts';
import { sharedPaths } from './standing.ts';

/** A refused text that is longer is tried again only when it shrinks, or every autosave would send all of it. */
const LONG_TEXT = 2 ** 20;

const textFieldsIn = (paths: string[]): (typeof TEXT_FIELDS)[number][] =>
  TEXT_FIELDS.filter((field) => paths.includes(field));

function without(item: EditItem, paths: string[]): EditItem {
  const { set = {}, unset, join, leave } = item.patch;
  const others = (ids: string[] | undefined): string[] | undefined =>
    ids?.filter((id) => !paths.includes(`parents.${id}`));
  const patch = {
    ...item.patch,
    set: omit(set, paths),
    unset: unset?.filter((path) => !paths.includes(path)),
    join: others(join),
    leave: others(leave),
  };
  return { ...item, patch, base: item.base && omit(item.base, textFieldsIn(paths)) };
}

function takeOver(later: EditItem, refused: EditItem, paths: string[], writer: QueueWriter): void {
  const fields = textFieldsIn(paths);
  const size = ({ patch }: EditItem): number => sumBy(fields, (field) => textOf(patch, field)?.length ?? 0);
  const refusal = size(refused) > LONG_TEXT && size(later) >= size(refused) ? refused.refusal : undefined;
  const again = { refusal, isAnnounced: fields.length > 0 };
  if (refused.isNew) {
    const set = { ...refused.patch.set, ...later.patch.set };
    writer.remove(later);
    writer.put({ ...asNewTry(refused), ...again, putBack: undefined, patch: { ...refused.patch, set } });
    return;
  }
  const rest = without(refused, paths);
  if (pathsOf(rest).length > 0) writer.put(rest);
  else writer.remove(refused);
  const inherited = Object.fromEntries(fields.map((field) => [field, refused.base?.[field] ?? '']));
  const origin = fields.length > 0 && pick(refused, ['baseUpdated', 'baseWrites', 'rewound']);
  writer.put({
    ...later,
    ...again,
    ...origin,
    base: later.base && { ...later.base, ...inherited },
    baseCursor: undefined,
  });
}

/**
 * Doing a thing differently is a way out of a refusal: a second move replaces a refused one, and a text that was typed
 * on from a refused text replaces that. Gives the write that does so for one of the atom's edits, if any is due.
 */
export function supersession(queue: Queue, atomId: string): ((writer: QueueWriter) => void) | undefined {
  const edits = sortBy(queue.editsOf(atomId).filter(isUnsent), ['seq']);
  for (const refused of edits.filter(({ refusal }) => refusal && !refusal.isFinal)) {
    const later = edits.find((edit) => edit.seq > refused.seq && sharedPaths(edit, refused).length > 0);
    if (!later || later.refusal || later.attempted) continue;
    const paths = sharedPaths(later, refused);
    // A create goes whole and in its place, so only its texts can be replaced.
    if (refused.isNew && textFieldsIn(paths).length < pathsOf(later).length) continue;
    return (writer) => takeOver(later, refused, paths, writer);
  }
  return undefined;
}
