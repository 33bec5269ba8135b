import { difference, isPlainObject, union } from 'es-toolkit';
import { z } from 'zod';
import { type Atom, atomIdSchema, dueDateSchema } from './atom.ts';

export const MAX_PATCHES_PER_PUSH = 100;
const MAX_PATH_SEGMENTS = 8;
/** Far above real use, and below the depth at which SQLite and `JSON.stringify` give up. */
const MAX_NESTING = 100;

export const patchSchema = z.strictObject({
  opId: atomIdSchema,
  id: atomIdSchema,
  type: z.string(),
  /** Path to new value. Not a `z.record`, which would silently drop a `__proto__` path that must be refused. */
  set: z.custom<Record<string, unknown>>(isPlainObject, 'Expected an object').optional(),
  unset: z.array(z.string()).optional(),
  join: z.array(z.string()).optional(),
  leave: z.array(z.string()).optional(),
  /** Does not move `updated`. */
  quiet: z.boolean().optional(),
});
export type Patch = z.infer<typeof patchSchema>;

const time = z.iso.datetime({ offset: true });
const FIELDS = new Map<string, z.ZodType>([
  ['parent', atomIdSchema],
  ['name', z.string()],
  ['content', z.string()],
  ['src', z.string()],
  ['status', z.string()],
  ['created', time],
  ['deleted', z.boolean()],
  ['expiresAt', time],
]);
const metadataValue = z
  .unknown()
  .refine((value) => !isDeeperThan(MAX_NESTING, value), `It is nested more than ${MAX_NESTING} levels deep`);

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

/** What a path may hold, or `undefined` when it is no path. */
function schemaAt(path: string, type: string): z.ZodType | undefined {
  const [field = '', ...keys] = path.split('.');
  if (keys.length === 0) return FIELDS.get(field);
  if (keys.length >= MAX_PATH_SEGMENTS || keys.includes('') || keys.includes('__proto__')) return undefined;
  if (field === 'refs') return keys.length === 1 ? atomIdSchema : undefined;
  if (field !== 'metadata') return undefined;
  return type === 'task' && path === 'metadata.dueDate' ? dueDateSchema : metadataValue;
}

/** Why the contract does not allow this patch's paths or values, if it does not. */
export function patchProblem({ type, set = {}, unset = [] }: Patch): string | undefined {
  const notAPath = [...Object.keys(set), ...unset].find((path) => !schemaAt(path, type));
  if (notAPath !== undefined) return `"${notAPath}" is not a field that a patch can change.`;
  if (unset.includes('created')) return '"created" cannot be unset.';
  for (const [path, value] of Object.entries(set)) {
    const issue = schemaAt(path, type)?.safeParse(value).error?.issues[0];
    if (issue) return `"${path}" cannot hold that value. ${issue.message}.`;
  }
  return undefined;
}

/** Copies along the path and touches own keys only, so that no path can reach a prototype. `undefined` removes. */
function withValue<Holder extends object>(holder: Holder, [key = '', ...deeper]: string[], value: unknown): Holder {
  const { [key]: held, ...others } = holder as Record<string, unknown>;
  if (deeper.length === 0) return value === undefined ? (others as Holder) : { ...holder, [key]: value };
  const inner = Object.hasOwn(holder, key) && isPlainObject(held) ? held : undefined;
  if (!inner && value === undefined) return holder;
  return { ...holder, [key]: withValue(inner ?? {}, deeper, value) };
}

/**
 * The atom after `patch`, or the new atom when there is none yet; `atom` itself is left as it was.
 * The order is set, unset, join, leave. What is no path is skipped. `now` is an ISO time.
 */
export function applyPatch(atom: Atom | undefined, patch: Omit<Patch, 'opId'>, now: string): Atom {
  const { id, type, set = {}, unset = [], join = [], leave = [] } = patch;
  let next: Atom = atom ?? { id, type, created: now, updated: now };
  for (const [path, value] of [...Object.entries(set), ...unset.map((path) => [path, undefined] as const)]) {
    if (schemaAt(path, type)) next = withValue(next, path.split('.'), value);
  }
  if (join.length + leave.length > 0) {
    const parents = difference(union(next.parents ?? [], join), leave);
    next = withValue(next, ['parents'], parents.length > 0 ? parents : undefined);
  }
  return patch.quiet ? next : { ...next, updated: now };
}
