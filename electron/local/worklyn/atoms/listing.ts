import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { ATOM_TYPES } from '#shared/worklyn/atom.ts';
import { MAX_PAGE_SIZE } from '#shared/worklyn/atoms-client.ts';
import { digest } from '../../http/guard.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';
import { createAccess, isListed } from './access.ts';
import { fieldsSchema, presentAtom } from './fields.ts';
import { type AtomRow, ROW_COLUMNS } from './store.ts';

export const limitSchema = z.coerce.number().int().min(1).max(MAX_PAGE_SIZE).default(50);
export const timeSchema = z.iso.datetime({ offset: true }).transform(Date.parse).optional();

export const atomQuerySchema = z.object({
  id: z.string().optional(),
  src: z.string().optional(),
  parent: z.string().optional(),
  memberOf: z.string().optional(),
  shared: z.literal('true').optional(),
  type: z.enum(ATOM_TYPES, 'Not a type of atom').optional(),
  updatedSince: timeSchema,
  order: z.enum(['newest', 'oldest']).default('newest'),
  before: z.string().optional(),
  after: z.string().optional(),
  fields: fieldsSchema,
  limit: limitSchema,
});
type AtomQuery = z.infer<typeof atomQuerySchema>;

/** `keys` put the rows in one strict order, which an index holds. */
interface Listing {
  rows: string;
  values: string[];
  keys: string[];
  /** Rows with a first key below this are not even read. */
  floor?: number;
}
type Position = (string | number)[];
const cursorSchema = z.tuple([z.string(), z.array(z.union([z.string(), z.number()]))]);

function listingFor(account: string, { id, src, parent, memberOf, shared, type, updatedSince }: AtomQuery): Listing {
  const keys = ['updated', 'seq'];
  if (id !== undefined) return { rows: 'atoms WHERE id = ?', values: [id], keys };
  if (src !== undefined) return { rows: 'atoms WHERE owner = ? AND src = ?', values: [account, src], keys };
  if (parent !== undefined) return { rows: 'atoms WHERE parent = ?', values: [parent], keys: ['created', 'seq'] };
  if (memberOf !== undefined) {
    return {
      rows: 'members CROSS JOIN atoms ON id = member WHERE container = ?',
      values: [memberOf],
      keys: ['member'],
    };
  }
  if (shared) {
    return { rows: 'grants CROSS JOIN atoms ON id = atom WHERE account = ?', values: [account], keys: ['grants.seq'] };
  }
  if (type) return { rows: 'atoms WHERE owner = ? AND type = ?', values: [account, type], keys, floor: updatedSince };
  return { rows: 'atoms WHERE owner = ?', values: [account], keys, floor: updatedSince };
}

/** A cursor is the mark of its listing and order, then the position reached: none, before the first row. */
function readCursor({ order, before, after }: AtomQuery, mark: string, keyCount: number): Position {
  const [cursor, misplaced] = order === 'newest' ? [before, after] : [after, before];
  if (misplaced !== undefined)
    throw new Refusal('invalid', '"before" goes with newest first, "after" with order=oldest.');
  if (cursor === undefined) return [];
  const [madeFor, position] = parseJson(Buffer.from(cursor, 'base64url').toString(), cursorSchema) ?? [];
  if (madeFor === mark && (position?.length === 0 || position?.length === keyCount)) return position;
  throw new Refusal('invalid', 'That cursor was not made by this listing and order.');
}

function rowsFrom(
  { database }: Backend,
  listing: Listing,
  isNewestFirst: boolean,
  position: Position,
): Iterable<AtomRow & { position: string }> {
  const { rows, values, keys, floor } = listing;
  // Going up, only the higher of the two lower bounds is given, so that SQLite seeks to that one.
  const isFloorPassed = floor === undefined || (!isNewestFirst && Number(position[0]) >= floor);
  const start = isFloorPassed || isNewestFirst ? position : [];
  const past = start.length > 0 ? `AND (${keys}) ${isNewestFirst ? '<' : '>'} (${keys.map(() => '?')})` : '';
  return database.iterate(
    `SELECT ${ROW_COLUMNS}, json_array(${keys}) AS position FROM ${rows} ${past} ${isFloorPassed ? '' : 'AND updated >= ?'}
     ORDER BY ${keys.map((key) => `${key} ${isNewestFirst ? 'DESC' : 'ASC'}`)}`,
    ...[...values, ...start, ...(isFloorPassed ? [] : [floor])],
  );
}

/** One page of `GET /atoms`, as JSON. */
export function listAtoms(backend: Backend, account: string, query: AtomQuery): string {
  const { order, limit, type, updatedSince = Number.NEGATIVE_INFINITY, fields } = query;
  const listing = listingFor(account, query);
  const mark = digest(JSON.stringify([listing.rows, listing.values, order])).slice(0, 12);
  const start = readCursor(query, mark, listing.keys.length);
  const access = createAccess(backend.database);
  const now = backend.now();

  const atoms: string[] = [];
  let position = JSON.stringify(start);
  let rowsRead = 0;
  let characters = 0;
  let more = false;
  for (const row of rowsFrom(backend, listing, order === 'newest', start)) {
    const role = access.roleOn(row, account);
    // Such a row is not counted, or `more` and the cursor would give it away.
    if (!role) continue;
    more = rowsRead++ === limit || characters > backend.limits.pageCharacters;
    if (more) break;
    position = row.position;
    if (!isListed(row, now) || row.type !== (type ?? row.type) || row.updated < updatedSince) continue;
    atoms.push(presentAtom(row, role, fields));
    characters += row.body.length;
  }

  const cursor = Buffer.from(`["${mark}",${position}]`).toString('base64url');
  const onward = order === 'oldest' ? `"after":"${cursor}",` : more ? `"before":"${cursor}",` : '';
  return `{"atoms":[${atoms.join(',')}],${onward}"more":${more}}`;
}
