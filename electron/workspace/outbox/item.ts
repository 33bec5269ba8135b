import { randomUUID } from 'node:crypto';
import { omit } from 'es-toolkit';
import { type DraftPatch, type Edit, type PendingEdit, TEXT_FIELDS, type TextField } from '#shared/outbox/edit.ts';
import { type DraftMessage, taskOf } from '#shared/outbox/message.ts';
import { putBackPath, setAsidePath, writesPath } from '#shared/outbox/text-writes.ts';
import type { Clash } from '#shared/text/merge.ts';
import type { WriteLog } from './write-log.ts';

interface Refusal {
  reason: string;
  /** What it was meant for no longer exists, so it cannot be retried. */
  isFinal?: boolean;
  /** The create of its atom was discarded. */
  lacksAtom?: boolean;
  /** The app itself held a delete back, and asks whether it should go. */
  isQuestion?: boolean;
}

interface Queued {
  key: string;
  seq: number;
  queuedAt: number;
  refusal?: Refusal;
  /** It goes on from a refused text, so a refusal of it is no news. */
  isAnnounced?: boolean;
}

/** How one text of a patch was merged with the server's, just before the push. */
export interface FieldMerge {
  /** Of this write, among this computer's writes of the text. */
  number: number;
  /** The text before the merge. */
  typed?: string;
  /** The log of this text's writes, counted back from the merged text, for when the patch is applied. */
  log: WriteLog['writes'];
  clash?: { passages: Clash[]; otherText: string };
}

export interface EditItem extends Queued, Edit, Pick<PendingEdit, 'applied'> {
  kind: 'edit';
  opId: string;
  /** The server may have it, so neither the patch nor its `opId` may change. */
  attempted?: boolean;
  merges?: Partial<Record<TextField, FieldMerge>>;
  /** It changes nothing itself, and only brings back this computer's crossed writes of that text. */
  mends?: TextField;
  /** Stored by version 0.1.0: texts from elsewhere that its unanswered push may have replaced. */
  rivals?: { field: TextField; text: string }[];
  /** It sends a version again that the server lost: that version's time, and that of the one found in its place. */
  putBack?: { updated: number; over: number };
  /** The server's texts that were found to be older than what this computer knew. */
  rewound?: Partial<Record<TextField, string>>;
  /** It makes the note that keeps the other side of a clash. */
  keepsClash?: boolean;
  /** When the account already holds its `src`, the edit only fills in what that atom lacks. */
  yields?: boolean;
  /** It was made under another id, which the server has since answered `renamed`. */
  wasRenamed?: boolean;
  /** Its atom's `src`, once that has been looked up. Empty when the atom has none. */
  src?: string;
  /** A delete that has been a question before. */
  wasAsked?: boolean;
}

/** Its `key` is its `Idempotency-Key`. */
export interface MessageItem extends Queued {
  kind: 'message';
  message: DraftMessage;
  /** Object URLs of the attachments that are already in the bucket, by staged id. */
  uploaded: Record<string, string>;
}

export type Item = EditItem | MessageItem;

export function isUnsent(item: Item): boolean {
  return item.kind === 'message' || item.applied === undefined;
}

export function toPending(item: Item): PendingEdit[] {
  if (item.kind !== 'edit' || item.refusal) return [];
  const { key, seq, patch, isNew, applied } = item;
  return [{ key, seq, patch, isNew, applied }];
}

export function needsUpload(item: EditItem): item is EditItem & { stagedId: string } {
  return item.stagedId !== undefined && item.patch.set?.['metadata.stored'] !== true;
}

/** Uploads and messages travel apart from patches, so that a large file holds up no edit. */
export function isTransfer(item: Item): boolean {
  return item.kind === 'message' || needsUpload(item);
}

export function changesText({ base = {}, mends }: EditItem): boolean {
  return mends !== undefined || Object.keys(base).length > 0;
}

export function isDelete({ patch }: EditItem): boolean {
  return patch.set?.deleted === true;
}

export function isRestore({ patch }: EditItem): boolean {
  return patch.set?.deleted === false || Boolean(patch.unset?.includes('deleted'));
}

/** All that the edit writes. A membership counts as the path `parents.ID`. */
export function pathsOf({ patch }: EditItem): string[] {
  const { set = {}, unset = [], join = [], leave = [] } = patch;
  return [...Object.keys(set), ...unset, ...[...join, ...leave].map((id) => `parents.${id}`)];
}

export function stagedIdsOf(item: Item): string[] {
  if (item.kind === 'message') return item.message.attachments.map(({ stagedId }) => stagedId);
  return item.stagedId ? [item.stagedId] : [];
}

export function textOf(patch: DraftPatch, path: string): string | undefined {
  const value = patch.set?.[path];
  if (typeof value === 'string') return value;
  return patch.unset?.includes(path) ? '' : undefined;
}

/** A create that has a `src` may turn out to be an atom which the server already holds. */
export function createdSrc(item: Item): string | undefined {
  return item.kind === 'edit' && item.isNew ? textOf(item.patch, 'src') : undefined;
}

const holdsId = (path: string): boolean => path === 'parent' || path.startsWith('refs.');

/** Every atom that the item changes or points at. */
export function idsNamedBy(item: Item): string[] {
  if (item.kind === 'message') {
    const task = taskOf(item.message);
    return task ? [task] : [];
  }
  const { id, set = {}, join = [], leave = [] } = item.patch;
  const targets = Object.keys(set).filter(holdsId);
  return [id, ...join, ...leave, ...targets.map((path) => String(set[path]))];
}

export function mapIds(patch: DraftPatch, newId: (id: string) => string): DraftPatch {
  const { set, join, leave } = patch;
  const entries = Object.entries(set ?? {}).map(([path, value]) => [
    path,
    holdsId(path) && typeof value === 'string' ? newId(value) : value,
  ]);
  return {
    ...patch,
    id: newId(patch.id),
    ...(set && { set: Object.fromEntries(entries) }),
    ...(join && { join: join.map(newId) }),
    ...(leave && { leave: leave.map(newId) }),
  };
}

export function withIds<Kind extends Item>(item: Kind, newId: (id: string) => string): Kind {
  if (item.kind === 'edit') {
    const patch = mapIds(item.patch, newId);
    return { ...item, patch, ...(patch.id !== item.patch.id && { wasRenamed: true }) };
  }
  const task = taskOf(item.message);
  return task ? { ...item, message: { ...item.message, subject: `task://${newId(task)}` } } : item;
}

/** The edit as the user made it, before it was merged with the server's text. */
export function asTyped({ merges, ...item }: EditItem): EditItem {
  if (!merges) return item;
  let set = item.patch.set ?? {};
  for (const field of TEXT_FIELDS.filter((each) => merges[each])) {
    const typed = merges[field]?.typed;
    set = {
      ...omit(set, [field, writesPath(field), setAsidePath(field), putBackPath(field)]),
      ...(typed !== undefined && { [field]: typed }),
    };
  }
  return { ...item, patch: { ...item.patch, set } };
}

/** The server remembers its answer to an `opId`, so another try needs another one. */
export function asNewTry(item: EditItem): EditItem {
  return { ...asTyped(item), opId: randomUUID(), attempted: false, rivals: undefined, refusal: undefined };
}
