import { randomUUID } from 'node:crypto';
import { isEqual } from 'es-toolkit';
import { TEXT_FIELDS, type TextField, type TextWrites } from '#shared/outbox/edit.ts';
import { setAsideOf, setAsidePath, writesOf, writesPath } from '#shared/outbox/text-writes.ts';
import { type Clash, gistOf, mergeTexts } from '#shared/text/merge.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { asTyped, type EditItem, type FieldMerge, textOf } from './item.ts';
import type { RecentWrites } from './recent-writes.ts';
import { splitLog, type Write, withText, withWrite } from './write-log.ts';

/** A write that was checked this long after ours has seen ours, since a request is given up long before. */
export const CROSSING_WINDOW_MS = 120_000;
const GISTS_KEPT = 20;

interface HeldText {
  text: string;
  writes: TextWrites;
  setAside: string[];
}

/** Makes again this computer's writes that the server's text lacks, and then the edit's own change. */
function mergeField(item: EditItem, field: TextField, held: HeldText, recent: RecentWrites) {
  const log = recent.logOf(item.patch.id, field);
  const lastHeld = held.writes[recent.writerId] ?? 0;
  const number = Math.max(lastHeld, log.writes[0]?.number ?? 0) + 1;
  const { earlier, later } = splitLog(log, lastHeld);
  const [base, typed, now] = [item.base?.[field], textOf(item.patch, field), Date.now()];
  const own: Write[] =
    base === undefined || typed === undefined ? [] : [{ number, at: now, before: base, after: typed }];

  let next = { ...earlier, writes: earlier.writes.filter(({ at }) => now - at < CROSSING_WINDOW_MS) };
  let { text } = held;
  let clashes: Clash[] = [];
  for (const write of [...later, ...own]) {
    const merged = mergeTexts(write.before, write.after, text, held.setAside);
    if (merged.text !== text)
      next = withWrite(next, { number: write.number, at: now, before: text, after: merged.text });
    text = merged.text;
    clashes = [...clashes, ...merged.clashes];
  }
  const clash = clashes.length > 0 ? { passages: clashes, otherText: held.text } : undefined;
  const merge: FieldMerge = { number, typed, log: withText(next, text).writes, clash };
  return { text, writes: { ...held.writes, [recent.writerId]: number }, merge };
}

/** The edit as it must be sent, given what the server holds now. */
export function mergeEdit(sent: EditItem, server: Atom | 'unchanged', recent: RecentWrites): EditItem {
  const heldOf = (field: TextField): HeldText =>
    server === 'unchanged'
      ? { text: sent.base?.[field] ?? '', writes: sent.baseWrites?.[field] ?? {}, setAside: [] }
      : { text: server[field] ?? '', writes: writesOf(server, field), setAside: setAsideOf(server, field) };
  const hasArrived = (field: TextField): boolean =>
    (heldOf(field).writes[recent.writerId] ?? 0) >= (sent.merges?.[field]?.number ?? Number.POSITIVE_INFINITY);
  // Only its answer was lost, and the same `opId` fetches that.
  if (sent.attempted && TEXT_FIELDS.some(hasArrived)) return sent;

  const item = asTyped(sent);
  const patch = { ...item.patch, set: { ...item.patch.set } };
  const merges: EditItem['merges'] = {};
  for (const field of TEXT_FIELDS) {
    const isEdited = item.base?.[field] !== undefined && textOf(item.patch, field) !== undefined;
    if (!isEdited && item.mends !== field) continue;
    const { text, writes, merge } = mergeField(item, field, heldOf(field), recent);
    merges[field] = merge;
    patch.set[writesPath(field)] = writes;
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
