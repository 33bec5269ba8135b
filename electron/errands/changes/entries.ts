import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { type Change, type Entry, kindOf, MAX_FILE_BYTES } from '#shared/ipc/changes.ts';

export const isFolder = (entry?: Entry): boolean => entry !== undefined && kindOf(entry) === 'folder';

/** Whether it can be made again from what was stored. */
export const isKept = (entry?: Entry): boolean => !entry || isFolder(entry) || entry.oid !== undefined;

export function isSame(one?: Entry, other?: Entry): boolean {
  return one?.mode === other?.mode && one?.oid === other?.oid && one?.size === other?.size;
}

export function oidsOf(changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat()))];
}

/** The folders that lead to `path`, outermost first. */
export function parentsOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** The name that git gives these bytes. */
export function oidOf(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** A file's bytes or a link's target. Nothing, if it is too large or unreadable. It follows no link, and waits on no pipe. */
export function readContent(file: string, entry: Pick<Entry, 'mode'>): Buffer | undefined {
  let handle: number | undefined;
  try {
    if (kindOf(entry) === 'link') return readlinkSync(file, 'buffer');
    handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const facts = fstatSync(handle);
    return facts.isFile() && facts.size <= MAX_FILE_BYTES ? readFileSync(handle) : undefined;
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
