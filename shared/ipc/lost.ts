import { z } from 'zod';
import type { Result } from '../result.ts';
import { atomSchema } from '../worklyn/atom.ts';
import { method } from './method.ts';

export const lostItemSchema = z.object({
  /** As this computer last had it. A secret has no value here. */
  atom: atomSchema,
  /** What the restored server had in its place, if anything. */
  onServer: atomSchema.optional(),
});
/** An item, or a version of one, that a server lost when it was restored from a backup. */
export type LostItem = z.infer<typeof lostItemSchema>;
export type KeptItem = LostItem & { key: number };

/** Someone has edited the server's version since the restore, so sending ours would replace that work. */
export function isChangedSince({ atom, onServer }: LostItem): boolean {
  return onServer !== undefined && Date.parse(onServer.updated) > Date.parse(atom.updated);
}

const inWorkspace = z.object({ workspaceId: z.string() });
const chosen = inWorkspace.extend({ keys: z.array(z.int()).optional() });

export const lostMethods = {
  /** Answers when they are on disk. `isLast` ends one comparison. */
  'lost.keep': method(inWorkspace.extend({ items: z.array(lostItemSchema), isLast: z.boolean() })).returns(),
  'lost.list': method(inWorkspace.extend({ limit: z.int() })).returns<KeptItem[]>(),
  /** With no `keys`, all but those that were changed on the server since. */
  'lost.sendAgain': method(chosen).returns<Result>(),
  /** With no `keys`, all. */
  'lost.discard': method(chosen).returns(),
};

/** How many items are kept aside, by workspace. */
export type LostStates = { lost: Record<string, number> };
