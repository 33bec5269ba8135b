import { z } from 'zod';
import { type AtomRow, atomOf, jsonWithRole } from './store.ts';

const MAX_FIELDS = 20;
const ALWAYS = ['id', 'type', 'created', 'updated'];
const FIELD =
  /^(id|type|ownerId|parents?|refs|name|content|src|status|created|updated|deleted|expiresAt|role|metadata(\..+)?)$/;

export const fieldsSchema = z
  .string()
  .transform((list) => list.split(',').flatMap((field) => field.trim() || []))
  .pipe(z.array(z.string().regex(FIELD, 'Not a field of an atom')).max(MAX_FIELDS))
  .optional();

function only(holder: object, keys: string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(holder).filter(([key]) => keys.includes(key)));
}

/** The atom as JSON: whole, or with only `fields` and those that always come. */
export function presentAtom(row: AtomRow, role: string, fields: string[] | undefined): string {
  if (!fields) return jsonWithRole(row, role);
  const atom = atomOf(row);
  const metadataKeys = fields.flatMap((field) => field.match(/^metadata\.(.+)/)?.[1] ?? []);
  const metadata = only(atom.metadata ?? {}, metadataKeys);
  const someMetadata = Object.keys(metadata).length > 0 ? { metadata } : {};
  return JSON.stringify({ ...someMetadata, ...only(atom, [...ALWAYS, ...fields]), role });
}
