import { z } from 'zod';
import { hashText } from '../hash-text.ts';
import type { Atom } from '../worklyn/atom.ts';

/** As long as a server keeps its feed. */
export const DELETED_KEPT_DAYS = 30;

/** What the user could see of a tree when they deleted it. */
export const seenTreeSchema = z.object({
  /** `idDigest` and `textDigests` of each of its atoms. */
  digests: z.array(z.number()),
  /** A feed cursor at which the digests were still true. */
  cursor: z.int().min(0).optional(),
});
export type SeenTree = z.infer<typeof seenTreeSchema>;

export const idDigest = (id: string): number => hashText(id, 0);

/** One for each text that is not empty. The replica lacks a secret's value, so the time of its last write stands in. */
export function textDigests({ id, type, name, content, updated }: Atom): number[] {
  const texts = [name, type === 'secret' ? updated : content];
  return texts.flatMap((text, field) => (text ? hashText(`${id}\n${text}`, field + 1) : []));
}

export const digestsOf = (atoms: Atom[]): number[] =>
  atoms.flatMap((atom) => [idDigest(atom.id), ...textDigests(atom)]);

/** The root of a deleted tree, with enough of its text to know it by. */
export const deletedAtomSchema = z.object({
  id: z.string(),
  type: z.string(),
  name: z.string().optional(),
  content: z.string().optional(),
  at: z.number(),
});
export type DeletedAtom = z.infer<typeof deletedAtomSchema>;

export interface DeletedItem extends DeletedAtom {
  /** A restore is queued, and the replica does not have its result yet. */
  isRestoring: boolean;
  /** Why the server would not restore it. */
  refusal?: string;
}

const LABEL_CHARACTERS = 200;

export function toDeletedAtom(atom: Pick<Atom, 'id' | 'type' | 'name' | 'content'>, at: number): DeletedAtom {
  const { id, type, name, content } = atom;
  const start = (text: string | undefined): string | undefined => text?.slice(0, LABEL_CHARACTERS).toWellFormed();
  return { id, type, at, name: start(name), content: name || type === 'secret' ? undefined : start(content) };
}
