import { z } from 'zod';
import { deletedAtomSchema, seenTreeSchema } from './deleted.ts';

export const TEXT_FIELDS = ['name', 'content'] as const;
export type TextField = (typeof TEXT_FIELDS)[number];

const idSchema = z.string().min(1).max(200);

/** A patch as the contract has it, less the `opId`, which the outbox gives it. */
const draftPatchSchema = z.strictObject({
  id: idSchema,
  type: z.string().min(1),
  set: z.record(z.string(), z.unknown()).optional(),
  unset: z.array(z.string()).optional(),
  join: z.array(idSchema).optional(),
  leave: z.array(idSchema).optional(),
  quiet: z.boolean().optional(),
});
export type DraftPatch = z.infer<typeof draftPatchSchema>;

/** For each computer, the number of its last write that a text holds. It travels with the text, in the metadata. */
export const textWritesSchema = z.record(z.string(), z.int());
export type TextWrites = z.infer<typeof textWritesSchema>;

export const editSchema = z.object({
  /** Chosen by the caller, so that it can show the edit before the outbox has answered. */
  key: idSchema,
  /** Only the fields that changed. */
  patch: draftPatchSchema,
  /** Set on the edit that creates the atom. */
  isNew: z.boolean().optional(),
  /** The text that the user started from, for each text field that the patch changes. */
  base: z.partialRecord(z.enum(TEXT_FIELDS), z.string()).optional(),
  /**
   * A feed cursor at which `base` was still the atom's confirmed text.
   * With it, one read of the feed checks any number of edits; without it, each costs a read of its atom.
   */
  baseCursor: z.int().min(0).optional(),
  /** For a delete: its entry in Recently deleted. */
  deletes: deletedAtomSchema.optional(),
  /** For a delete: it is held if the server's tree has other text than this. */
  seen: seenTreeSchema.optional(),
  /** Whose writes `base` held at `baseCursor`. */
  baseWrites: z.partialRecord(z.enum(TEXT_FIELDS), textWritesSchema).optional(),
  /** The `updated` time of the confirmed atom whose text `base` is. A server with an earlier one was restored. */
  baseUpdated: z.number().optional(),
  /** Staged bytes that go up before this file atom. */
  stagedId: z.uuid().optional(),
});
export type Edit = z.infer<typeof editSchema>;

/** An edit that the screen shows on top of the confirmed atoms. A refused edit is not one. */
export interface PendingEdit extends Pick<Edit, 'key' | 'patch' | 'isNew'> {
  /** Edits are replayed in this order. */
  seq: number;
  /** Set once the server has it: its place in the feed, or `reread` when the answer gave none. */
  applied?: number | 'reread';
}

export interface PendingSnapshot {
  revision: number;
  edits: PendingEdit[];
}

/** A change whose `revision` is not past the snapshot's is already part of that snapshot. */
export interface PendingChange {
  revision: number;
  /** New edits, and new forms of known ones. */
  put: PendingEdit[];
  removedKeys: string[];
}

/** One version of a text, kept on this computer. */
export interface TextVersion {
  id: number;
  atomId: string;
  atomType: string;
  field: TextField;
  text: string;
  /** `typed` here, `replaced` by what was typed here, or written elsewhere in `conflict` with it. */
  origin: 'typed' | 'replaced' | 'conflict';
  at: number;
  /** The note that keeps a conflict's clashing passages. */
  noteId: string | null;
}
