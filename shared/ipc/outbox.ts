import { z } from 'zod';
import { type DeletedItem, deletedAtomSchema } from '../outbox/deleted.ts';
import {
  editSchema,
  type PendingChange,
  type PendingSnapshot,
  TEXT_FIELDS,
  type TextVersion,
  textWritesSchema,
} from '../outbox/edit.ts';
import { type CachedFile, type CacheUsage, fileSourceSchema, type TransferProgress } from '../outbox/files.ts';
import type { InboxPage, UnreadMail } from '../outbox/inbox.ts';
import { draftMessageSchema, type SentMessage } from '../outbox/message.ts';
import type { OutboxCounts, UnsentItem } from '../outbox/unsent.ts';
import type { Result } from '../result.ts';
import { MAX_ASSISTANT_NAME_CHARACTERS } from '../worklyn/message.ts';
import { method } from './method.ts';

const inWorkspace = z.object({ workspaceId: z.string() });
const withKeys = inWorkspace.extend({ keys: z.array(z.string()) });
const withFile = inWorkspace.extend({ file: fileSourceSchema });
const withStaged = inWorkspace.extend({ stagedId: z.uuid() });

export const outboxMethods = {
  /** Stores all of the edits or none. They are on disk, and announced, before it answers. */
  'outbox.queue': method(inWorkspace.extend({ edits: z.array(editSchema) })).returns<Result>(),
  'outbox.pending': method(inWorkspace).returns<PendingSnapshot>(),
  /** The replica's confirmed atoms now hold these applied edits. */
  'outbox.release': method(withKeys).returns<Result>(),
  /** Refused items first, then the others in the order of sending. */
  'outbox.list': method(inWorkspace.extend({ limit: z.int().min(1) })).returns<UnsentItem[]>(),
  /** The refused and held items that change this atom or point at it. */
  'outbox.stuck': method(inWorkspace.extend({ atomId: z.string() })).returns<UnsentItem[]>(),
  'outbox.retry': method(withKeys).returns<Result>(),
  'outbox.discard': method(withKeys).returns<Result>(),
  /** Moves a refused item's text into a new item, and gives that item's id. */
  'outbox.saveAsNew': method(inWorkspace.extend({ key: z.string() })).returns<Result<string>>(),
  /** Newest first. */
  'outbox.deleted': method(inWorkspace.extend({ limit: z.int().min(1) })).returns<DeletedItem[]>(),
  /** The feed has told of these deletes. */
  'outbox.noteDeleted': method(inWorkspace.extend({ atoms: z.array(deletedAtomSchema) })).returns(),
  /** Newest first. */
  'outbox.history': method(inWorkspace.extend({ atomId: z.string() })).returns<TextVersion[]>(),
  /** Whether a text with these `writes` has all that was typed on this computer, so that an editor may take it in. */
  'outbox.holdsOwnEdits': method(
    inWorkspace.extend({ atomId: z.string(), field: z.enum(TEXT_FIELDS), writes: textWritesSchema }),
  ).returns<boolean>(),
  'outbox.conflicts': method(inWorkspace).returns<TextVersion[]>(),
  'outbox.dismissConflict': method(inWorkspace.extend({ id: z.int() })).returns<Result>(),
  /** `key` is its `Idempotency-Key`. */
  'outbox.queueMessage': method(inWorkspace.extend({ key: z.uuid(), message: draftMessageSchema })).returns<Result>(),
  /** The last few, newest first. */
  'outbox.messages': method(inWorkspace).returns<{ unsent: UnsentItem[]; sent: SentMessage[] }>(),
  /** Queues those items of `fromId` that have not been copied yet, and counts them. */
  'outbox.copyFrom': method(inWorkspace.extend({ fromId: z.string() })).returns<Result<number>>(),

  /** Adds the next bytes to a staged file. */
  'files.stage': method(withStaged.extend({ bytes: z.instanceof(Uint8Array) })).returns<Result>(),
  'files.unstage': method(withStaged).returns(),
  /** Makes the bytes ready to be read through the relay. */
  'files.open': method(withFile).returns<Result<CachedFile>>(),
  'files.cached': method(inWorkspace.extend({ id: z.string() })).returns<CachedFile | undefined>(),
  'files.pin': method(withFile.extend({ isPinned: z.boolean() })).returns<Result>(),
  /** Asks where to save. The value is false when the user cancels. */
  'files.save': method(withFile.extend({ name: z.string() })).returns<Result<boolean>>(),
  'files.saveStaged': method(withStaged.extend({ name: z.string() })).returns<Result<boolean>>(),
  'files.usage': method(inWorkspace).returns<CacheUsage>(),
  'files.setLimit': method(z.object({ limitBytes: z.int().min(0) })).returns(),
  /** Removes what is not pinned. */
  'files.clear': method(inWorkspace).returns(),

  /** From the cache, newest first. The page is made long enough to hold the message `throughId`. */
  'inbox.read': method(
    inWorkspace.extend({ limit: z.int().min(1), throughId: z.string().optional() }),
  ).returns<InboxPage>(),
  /** `downTo` is the time of the oldest message that is known to have changed. */
  'inbox.refresh': method(inWorkspace.extend({ downTo: z.number().optional() })).returns<Result>(),
  'inbox.refreshAssistant': method(inWorkspace).returns<Result>(),
  'inbox.loadOlder': method(inWorkspace).returns<Result>(),
  /** With no `id`, all of them. */
  'inbox.markRead': method(inWorkspace.extend({ id: z.string().optional() })).returns(),
  'inbox.createAssistant': method(
    inWorkspace.extend({ name: z.string().trim().max(MAX_ASSISTANT_NAME_CHARACTERS) }),
  ).returns<Result>(),
};

export type OutboxEvents = {
  'outbox.changed': PendingChange & { workspaceId: string };
  /** The server already held this atom under another id. Pending edits have been rewritten. */
  'outbox.renamed': { workspaceId: string; was: string; id: string };
  /** The shortcut or the tray asked for quick capture, which may be open already. */
  'capture.requested': undefined;
};

export type OutboxStates = {
  /** By workspace id. */
  outbox: Record<string, OutboxCounts>;
  /** By workspace id. `revision` moves whenever the cached inbox changes. */
  inbox: Record<string, { revision: number; unreadCount: number; unread: UnreadMail[] }>;
  /** Transfers under way, by file id. */
  transfers: Record<string, TransferProgress>;
  capture: { shortcut: string; isRegistered: boolean };
};
