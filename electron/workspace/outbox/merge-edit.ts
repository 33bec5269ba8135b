import { randomUUID } from 'node:crypto';
import { isEqual, pickBy } from 'es-toolkit';
import { TEXT_FIELDS, type TextField, type TextWrites } from '#shared/outbox/edit.ts';
import {
  isPutBack,
  putBackOf,
  putBackPath,
  setAsideOf,
  setAsidePath,
  writesOf,
  writesPath,
} from '#shared/outbox/text-writes.ts';
import { type Clash, gistOf, mergeTexts } from '#shared/text/merge.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { asTyped, type EditItem, type FieldMerge, textOf } from './item.ts';
import type { RecentWrites } from './recent-writes.ts';
import { valueAt } from './renamed.ts';
import { latestKnown, writesOfBoth } from './rewound.ts';
import { splitLog, type Write, withText, withWrite } from './write-log.ts';

/** A write that was checked this long after ours has seen ours, since a request is given up long before. */
export const CROSSING_WINDOW_MS = 120_000;
const GISTS_KEPT = 20;

interface HeldText {
  text: string;
  writes: TextWrites;
  setAside: string[];
  /** The time of the latest lost version that it holds again. */
  putBack: number;
}

/** What an edit is merged into, and the text that its own change counts from. */
function startOf(
  item: EditItem,
  field: TextField,
  found: HeldText,
  recent: RecentWrites,
): [HeldText, string | undefined] {
  const known = item.rewound?.[field] === found.text && latestKnown(item, field, recent);
  const held =
    known && known.updated > found.putBack
      ? { ...found, text: known.text, writes: writesOfBoth(found.writes, known.writes), putBack: known.updated }
      : found;
  const base = item.base?.[field];
  if (!item.putBack || base === undefined) return [held, base];

  const { updated, over } = item.putBack;
  const writes = item.baseWrites?.[field] ?? {};
  if (isPutBack({ updated, writes }, held)) return [held, undefined];
  // Another lost version has been put back. A merge from the backup's text would double all that the two share.
  const isSecond = held.putBack > over && held.text !== base;
  return [
    { ...held, writes: writesOfBoth(held.writes, writes), putBack: Math.max(held.putBack, updated) },
    isSecond ? '' : base,
  ];
}

/** A lost item that is there again keeps the fields that it has. */
function fieldsToSet(
  { isNew, putBack, patch: { set = {} }, base = {} }: EditItem,
  server: Atom | 'unchanged',
): Record<string, unknown> {
  if (!isNew || !putBack || server === 'unchanged') return { ...set };
  return pickBy(set, (_value, path) => path in base || valueAt(server, path) === undefined);
}

/** Makes again this computer's writes that the server's text lacks, and then the edit's own change. */
function mergeField(item: EditItem, field: TextField, found: HeldText, recent: RecentWrites) {
  const [held, base] = startOf(item, field, found, recent);
  const log = recent.logOf(item.patch.id, field);
  const lastHeld = held.writes[recent.writerId] ?? 0;
  const number = Math.max(lastHeld, log.writes[0]?.number ?? 0) + 1;
  const { earlier, later } = splitLog(log, lastHeld);
  // Only another computer's new write can cross ours. Otherwise the record was lost, and says nothing of the text.
  const isCrossed = Object.entries(held.writes).some(([id, last]) => last > (log.confirmed?.writes[id] ?? 0));
  const [typed, now] = [textOf(item.patch, field), Date.now()];
  const own: Write[] =
    base === undefined || typed === undefined ? [] : [{ number, at: now, before: base, after: typed }];

  let next = { ...earlier, writes: earlier.writes.filter(({ at }) => now - at < CROSSING_WINDOW_MS) };
  let { text } = held;
  let clashes: Clash[] = [];
  for (const write of [...(isCrossed ? later : []), ...own]) {
    const merged = mergeTexts(write.before, write.after, text, held.setAside);
    if (merged.text !== text)
      next = withWrite(next, { number: write.number, at: now, before: text, after: merged.text });
    text = merged.text;
    clashes = [...clashes, ...merged.clashes];
  }
  const clash = clashes.length > 0 ? { passages: clashes, otherText: held.text } : undefined;
  const merge: FieldMerge = { number, typed, log: withText(next, text).writes, clash };
  return { text, writes: { ...held.writes, [recent.writerId]: number }, putBack: held.putBack, merge };
}

/** The edit as it must be sent, given what the server holds now. */
export function mergeEdit(sent: EditItem, server: Atom | 'unchanged', recent: RecentWrites): EditItem {
  const heldOf = (field: TextField): HeldText =>
    server === 'unchanged'
      ? {
          text: sent.base?.[field] ?? '',
          writes: sent.baseWrites?.[field] ?? {},
          setAside: [],
          putBack: sent.baseUpdated ?? 0,
        }
      : {
          text: server[field] ?? '',
          writes: writesOf(server, field),
          setAside: setAsideOf(server, field),
          putBack: putBackOf(server, field),
        };
  const hasArrived = (field: TextField): boolean =>
    (heldOf(field).writes[recent.writerId] ?? 0) >= (sent.merges?.[field]?.number ?? Number.POSITIVE_INFINITY);
  // Only its answer was lost, and the same `opId` fetches that.
  if (sent.attempted && TEXT_FIELDS.some(hasArrived)) return sent;

  const item = asTyped(sent);
  const patch = { ...item.patch, set: fieldsToSet(item, server) };
  const merges: EditItem['merges'] = {};
  for (const field of TEXT_FIELDS) {
    const isEdited = item.base?.[field] !== undefined && textOf(item.patch, field) !== undefined;
    if (!isEdited && item.mends !== field) continue;
    const { text, writes, putBack, merge } = mergeField(item, field, heldOf(field), recent);
    merges[field] = merge;
    patch.set[writesPath(field)] = writes;
    // The feed of a restored server can also call a text unchanged that it has lost.
    if (putBack > (server === 'unchanged' ? 0 : putBackOf(server, field))) patch.set[putBackPath(field)] = putBack;
    if (merge.clash && patch.type !== 'secret') {
      const gists = merge.clash.passages.flatMap(({ other }) => gistOf(other) || []);
      patch.set[setAsidePath(field)] = [...heldOf(field).setAside, ...gists].slice(-GISTS_KEPT);
    }
    if (text === textOf(patch, field)) continue;
    patch.set[field] = text;
    if (patch.unset) patch.unset = patch.unset.filter((path) => path !== field);
  }
  // The server would answer the old `opId` as it did before, and write nothing.
  const opId = sent.attempted && !isEqual(patch, sent.patch) ? randomUUID() : sent.opId;
  // A rival that still stands was not replaced, and has now been merged.
  const rivals = item.rivals?.filter(({ field, text }) => text !== heldOf(field).text);
  return { ...item, patch, merges, opId, rivals, attempted: true };
}
