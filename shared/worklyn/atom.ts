import { isNull, isPlainObject, omit, omitBy, remove } from 'es-toolkit';
import { z } from 'zod';

// biome-ignore format: a list of words reads best filled
export const ATOM_TYPES = [
  'task', 'event', 'post', 'note', 'brief', 'contact', 'link', 'tag', 'operator', 'project', 'goal', 'skill',
  'agentic_task', 'agentic_story', 'code', 'tool', 'personality', 'sourcemap', 'group', 'room', 'message', 'account',
  'speed_dial', 'thread', 'person', 'image', 'video', 'file', 'story', 'onboarding', 'crib_note', 'community', 'space',
  'activity', 'secret', 'search_artifact', 'folder', 'generation_job', 'transcript', 'call_event', 'column',
  'mcp_server', 'credential',
] as const;

/** The types that can have members. */
export const CONTAINER_TYPES: ReadonlySet<string> = new Set(['task', 'project', 'group', 'room', 'community', 'space']);

/** The one type that never leaves the server. */
export const PRIVATE_TYPE = 'credential';

export const SECRET_TYPE = 'secret';

/** Weakest first. */
export const ROLES = ['viewer', 'editor', 'owner'] as const;
export type Role = (typeof ROLES)[number];

/** A newer server may send other types, roles and fields: they are kept. */
export interface Atom {
  id: string;
  type: string;
  created: string;
  updated: string;
  ownerId?: string;
  /** The atom it sits under; access follows this chain. */
  parent?: string;
  /** The containers it is a member of. */
  parents?: string[];
  refs?: Record<string, string>;
  name?: string;
  content?: string;
  src?: string;
  status?: string;
  deleted?: boolean;
  expiresAt?: string;
  metadata?: Record<string, unknown>;
  role?: string;
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isTextOrAbsent = (value: unknown): boolean => value === undefined || isText(value);
const isTime = (value: unknown): boolean => isText(value) && !Number.isNaN(Date.parse(value));

function dropNulls(fields: Record<string, unknown>): void {
  for (const name in fields) if (fields[name] === null) delete fields[name];
}

/**
 * Checks in place, where an object schema would copy each of a first sync's atoms. Null is absent, so it is deleted
 * from the fields, references and memberships. What `metadata` holds is its writer's, and is kept as written.
 */
export function isAtom(value: unknown): value is Atom {
  if (!isPlainObject(value)) return false;
  dropNulls(value);
  if (isPlainObject(value.refs)) dropNulls(value.refs);
  if (Array.isArray(value.parents)) remove(value.parents, isNull);
  const { id, parents, refs, deleted, expiresAt, metadata } = value;
  return (
    isText(id) &&
    id !== '' &&
    isText(value.type) &&
    isTime(value.created) &&
    isTime(value.updated) &&
    [value.ownerId, value.parent, value.name, value.content, value.src, value.status, value.role].every(
      isTextOrAbsent,
    ) &&
    (parents === undefined || (Array.isArray(parents) && parents.every(isText))) &&
    (refs === undefined || (isPlainObject(refs) && Object.values(refs).every(isText))) &&
    (deleted === undefined || typeof deleted === 'boolean') &&
    (expiresAt === undefined || isTime(expiresAt)) &&
    (metadata === undefined || isPlainObject(metadata))
  );
}

export const atomSchema = z.custom<Atom>(isAtom, 'Not an atom');
export const atomIdSchema = z.string().min(1).max(200);

/** A task's `metadata.dueDate`, on the person's own calendar. January is 1. */
export const dueDateSchema = z.object({
  year: z.int(),
  month: z.int(),
  day: z.int(),
  hour: z.int().optional(),
  minute: z.int().optional(),
});
export type DueDate = z.infer<typeof dueDateSchema>;

export function dueDateOf({ metadata }: Pick<Atom, 'metadata'>): DueDate | undefined {
  const due = metadata?.dueDate;
  return isPlainObject(due) ? dueDateSchema.safeParse(omitBy(due, isNull)).data : undefined;
}

/** Whoever may write may also share. */
export function canWrite(role: string | undefined): boolean {
  return role === 'owner' || role === 'editor';
}

/** Of a secret, only the name, place and times are ever stored or shown. */
export function withoutSecret(atom: Atom): Atom {
  return atom.type === SECRET_TYPE ? omit(atom, ['content', 'src', 'metadata']) : atom;
}
