import { z } from 'zod';
import { clashSchema } from '../text/merge.ts';
import type { Atom } from '../worklyn/atom.ts';
import { TEXT_FIELDS, type TextField, type TextWrites, textWritesSchema } from './edit.ts';

/** The version of the format is in the key. */
const WRITES_KEY = 'textWrites1';

export const writesPath = (field: TextField): string => `metadata.${WRITES_KEY}.${field}`;

/** Whose writes the atom's text holds. Other programs leave this as it is, so they count as having seen them all. */
export function writesOf({ metadata }: Pick<Atom, 'metadata'>, field: TextField): TextWrites {
  return textWritesSchema.safeParse(Object(metadata?.[WRITES_KEY])[field]).data ?? {};
}

export const setAsidePath = (field: TextField): string => `${writesPath(field)}SetAside`;

/** The gists of the passages that unsettled clashes took out of the atom's text. */
export function setAsideOf({ metadata }: Pick<Atom, 'metadata'>, field: TextField): string[] {
  return z.array(z.string()).safeParse(Object(metadata?.[WRITES_KEY])[`${field}SetAside`]).data ?? [];
}

export const putBackPath = (field: TextField): string => `${writesPath(field)}PutBack`;

/** The `updated` time of the latest version that was put back into the atom's text after a server lost it, or 0. */
export function putBackOf({ metadata }: Pick<Atom, 'metadata'>, field: TextField): number {
  return z.number().safeParse(Object(metadata?.[WRITES_KEY])[`${field}PutBack`]).data ?? 0;
}

/** Whether the text of `lost` has been put back into that of `held`, whatever was written there afterwards. */
export function isPutBack(
  lost: { updated: number; writes: TextWrites },
  held: { putBack: number; writes: TextWrites },
): boolean {
  return (
    held.putBack >= lost.updated && Object.entries(lost.writes).every(([id, last]) => (held.writes[id] ?? 0) >= last)
  );
}

/** The `metadata.clash` of a note that keeps the other side of a clash. */
export const clashNoteSchema = z.object({
  version: z.literal(1),
  field: z.enum(TEXT_FIELDS),
  passages: z.array(clashSchema),
});
export type ClashNote = z.infer<typeof clashNoteSchema>;

/** Metadata that the app keeps for itself, and that tells the user nothing. */
export const MERGE_METADATA = [WRITES_KEY];
