import { TEXT_FIELDS } from '#shared/outbox/edit.ts';
import { taskOf } from '#shared/outbox/message.ts';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import { type EditItem, type Item, idsNamedBy, type MessageItem, textOf } from './item.ts';
import type { Queue } from './queue.ts';
import { canSaveAsNew } from './save-as-new.ts';
import { type Standing, standings } from './standing.ts';

type Description = Pick<UnsentItem, 'action' | 'atomId' | 'text' | 'files'>;

function actionOf({ patch, isNew }: EditItem): string {
  const noun = patch.type.replaceAll('_', ' ');
  const changes = (path: string): boolean => patch.set?.[path] !== undefined || Boolean(patch.unset?.includes(path));
  if (isNew) return `New ${noun}`;
  if (changes('deleted')) return `${patch.set?.deleted ? 'Delete' : 'Restore'} ${noun}`;
  if (changes('content')) return `Edit ${noun}`;
  if (changes('name')) return `Rename ${noun}`;
  if (changes('status')) return `Mark ${noun} as ${textOf(patch, 'status') || 'having no status'}`;
  if (changes('metadata.dueDate')) return `Change due date of ${noun}`;
  if (changes('parent') || patch.join?.length || patch.leave?.length) return `Move ${noun}`;
  return `Change ${noun}`;
}

function describeEdit(item: EditItem): Description {
  const { patch, stagedId } = item;
  const shown = patch.type === 'secret' ? (['name'] as const) : TEXT_FIELDS;
  return {
    action: actionOf(item),
    atomId: patch.id,
    text: stagedId ? '' : shown.flatMap((field) => textOf(patch, field) || []).join('\n\n'),
    files: stagedId ? [{ stagedId, name: textOf(patch, 'name') ?? 'File' }] : [],
  };
}

function describeMessage({ message }: MessageItem): Description {
  const atomId = taskOf(message);
  return {
    action: message.to.length > 0 ? `Message to ${message.to.join(', ')}` : 'Message',
    atomId,
    text: atomId || !message.subject ? message.text : `${message.subject}\n\n${message.text}`,
    files: message.attachments,
  };
}

export function describe(item: Item): Description {
  return item.kind === 'edit' ? describeEdit(item) : describeMessage(item);
}

function toUnsent([item, standing]: [Item, Standing]): UnsentItem {
  return {
    ...describe(item),
    key: item.key,
    kind: item.kind,
    state: standing === 'ready' ? 'waiting' : standing,
    reason: item.refusal?.reason,
    canRetry: item.refusal !== undefined && !item.refusal.isFinal,
    isQuestion: item.refusal?.isQuestion,
    canSaveAsNew: canSaveAsNew(item),
    queuedAt: item.queuedAt,
  };
}

const refusedFirst = ([one]: [Item, Standing], [other]: [Item, Standing]): number =>
  Number(!one.refusal) - Number(!other.refusal);

/** Refused items first, then the others in the order of sending. */
export function listUnsent(queue: Queue, limit: number): UnsentItem[] {
  return [...standings(queue.items.values(), new Set())].sort(refusedFirst).slice(0, limit).map(toUnsent);
}

/** The refused and held items that change this atom or point at it. */
export function listStuck(queue: Queue, atomId: string): UnsentItem[] {
  const isStuck = ([item, standing]: [Item, Standing]): boolean =>
    (standing === 'refused' || standing === 'held') && idsNamedBy(item).includes(atomId);
  return [...standings(queue.items.values(), new Set()).filter(isStuck)].sort(refusedFirst).map(toUnsent);
}

/** Newest first. */
export function listUnsentMessages(queue: Queue): UnsentItem[] {
  return [...standings(queue.items.values(), new Set()).filter(([item]) => item.kind === 'message')]
    .reverse()
    .map(toUnsent);
}
