import type { NewEdit } from '#renderer/replica/api.ts';
import type { DraftPatch } from '#shared/outbox/edit.ts';
import type { Atom } from '#shared/worklyn/atom.ts';

export type Change = Omit<DraftPatch, 'id' | 'type'>;

let lastCreated = 0;

/** `created` is set here, so that work done offline keeps its time and its order. */
export function creation(type: string, { set, ...rest }: Change): NewEdit {
  lastCreated = Math.max(Date.now(), lastCreated + 1);
  const created = new Date(lastCreated).toISOString();
  return { isNew: true, patch: { id: crypto.randomUUID(), type, ...rest, set: { ...set, created } } };
}

export function changeTo({ id, type }: Pick<Atom, 'id' | 'type'>, change: Change): NewEdit {
  return { patch: { id, type, ...change } };
}

/** Sets a path, or with `undefined` clears it. */
export function setting(path: string, value: unknown): Change {
  return value === undefined ? { unset: [path] } : { set: { [path]: value } };
}
