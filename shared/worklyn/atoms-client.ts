import { z } from 'zod';
import { type CallResult, callJson } from '../http/call.ts';
import { route, type Transport } from '../http/transport.ts';
import { type Atom, atomSchema, isAtom } from './atom.ts';

export const MAX_PAGE_SIZE = 200;

/** With none of `id`, `src`, `parent`, `memberOf` and `shared`, the account's own atoms. */
export type AtomQuery = {
  id?: string;
  src?: string;
  parent?: string;
  memberOf?: string;
  shared?: true;
  type?: string;
  updatedSince?: string;
  order?: 'newest' | 'oldest';
  before?: string;
  after?: string;
  /** Comma-separated. */
  fields?: string;
  limit?: number;
};

const pageSchema = z
  .object({
    atoms: z.custom<unknown[]>(Array.isArray),
    before: z.string().optional(),
    after: z.string().optional(),
    more: z.boolean(),
  })
  .refine((page) => !page.more || (page.before ?? page.after) !== undefined, 'A page with more after it has no cursor')
  .transform((page) => {
    const atoms = page.atoms.filter(isAtom);
    const malformed = atoms.length === page.atoms.length ? [] : page.atoms.filter((entry) => !isAtom(entry));
    return { ...page, atoms, malformed };
  });
/** `malformed` holds the entries that are not atoms. A page can be empty and still say `more`. */
export type Page = z.infer<typeof pageSchema>;

export function listAtoms(transport: Transport, query: AtomQuery, signal?: AbortSignal): Promise<CallResult<Page>> {
  return callJson(transport, '/atoms', pageSchema, { query, signal });
}

/** `notFound` covers missing, deleted, expired and unreadable alike. */
export function getAtom(transport: Transport, id: string, signal?: AbortSignal): Promise<CallResult<Atom>> {
  return callJson(transport, route`/atoms/${id}`, atomSchema, { signal });
}
