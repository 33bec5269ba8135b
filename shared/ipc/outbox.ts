import { z } from 'zod';
import { editSchema, type PendingChange, type PendingSnapshot, type TextVersion } from '../outbox/edit.ts';
import type { OutboxCounts, UnsentItem } from '../outbox/unsent.ts';
import type { Result } from '../result.ts';
import { method } from './method.ts';

const inWorkspace = z.object({ workspaceId: z.string() });
const withKeys = inWorkspace.extend({ keys: z.array(z.string()) });

export const outboxMethods = {
  /** Stores all of the edits or none. They are on disk, and announced, before it answers. */
  'outbox.queue': method(inWorkspace.extend({ edits: z.array(editSchema) })).returns<Result>(),
  'outbox.pending': method(inWorkspace).returns<PendingSnapshot>(),
  /** The replica's confirmed atoms now hold these applied edits. */
  'outbox.release': method(withKeys).returns<Result>(),
  /** Refused items first, then the others in the order of sending. */
  'outbox.list': method(inWorkspace.extend({ limit: z.int().min(1) })).returns<UnsentItem[]>(),
  'outbox.retry': method(withKeys).returns<Result>(),
  'outbox.discard': method(withKeys).returns<Result>(),
  /** Newest first. */
  'outbox.history': method(inWorkspace.extend({ atomId: z.string() })).returns<TextVersion[]>(),
};

export type OutboxEvents = {
  'outbox.changed': PendingChange & { workspaceId: string };
  /** The server already held this atom under another id. Pending edits have been rewritten. */
  'outbox.renamed': { workspaceId: string; was: string; id: string };
};

export type OutboxStates = {
  /** By workspace id. */
  outbox: Record<string, OutboxCounts>;
};
