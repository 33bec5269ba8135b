import type { Entry, Uncovered } from '#shared/ipc/changes.ts';

/** An entry of a snapshot. It is a tuple, since tens of thousands are written out before a prompt. */
export type Row = [path: string, mode: number, size: number, stamp: number, oid: string];

/** Something that a snapshot does not look into. */
export type Skipped = [path: string, reason: Uncovered['reason'], stamp: number];

/** Any write changes it. With 0 in its place, a file is always read again. */
export function stampOf({ ctimeMs, mtimeMs }: { ctimeMs: number; mtimeMs: number }): number {
  return Math.round((ctimeMs + mtimeMs) * 1000);
}

export function entryOf([, mode, size, , oid]: Row): Entry {
  return { mode, size, ...(oid && { oid }) };
}
