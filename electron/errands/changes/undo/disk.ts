import { lstatSync } from 'node:fs';
import { chmod, mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { memoize } from 'es-toolkit';
import { type Entry, kindOf } from '#shared/ipc/changes.ts';
import { entriesOf } from '../../../agents/confinement/files.ts';
import { realPathOf } from '../../../storage/paths.ts';
import { isFolder, oidOf, readContent } from '../entries.ts';

const TEMPORARY_NAME = '.worklyn-undo';
export const PERMISSIONS = 0o7777;

export interface OnDisk {
  entry?: Entry;
  bytes?: Buffer;
}

/**
 * Gives a way to read what is at a path now. Each name is looked up in its folder's listing,
 * so no link is followed, and a disk that ignores letter case does not pass one file off as another.
 */
export function lookInto(folder: string): (path: string) => OnDisk {
  const namesIn = memoize((path: string): Set<string> => {
    const isListed = path === '.' || isFolder(factsOf(path));
    return new Set(isListed ? entriesOf(join(folder, path)).map(({ name }) => name) : []);
  });
  function factsOf(path: string): Entry | undefined {
    if (!namesIn(posix.dirname(path)).has(posix.basename(path))) return undefined;
    return lstatSync(join(folder, path), { throwIfNoEntry: false });
  }
  return (path) => {
    const facts = factsOf(path);
    if (!facts) return {};
    const { mode, size } = facts;
    if (isFolder(facts)) return { entry: { mode, size: 0 } };
    const bytes = readContent(join(folder, path), facts);
    return { bytes, entry: bytes ? { mode, size: bytes.length, oid: oidOf(bytes) } : { mode, size } };
  };
}

/** Throws if a link is on the way to `file`, since that could lead out of the folder. */
export async function refuseLinksTo(file: string): Promise<void> {
  if ((await realPathOf(dirname(file))) !== dirname(file)) throw new Error(`A link is on the way to ${file}.`);
}

/** Puts a file or a link in place in one step, and never writes through a link. */
export async function putFile(file: string, { mode }: Pick<Entry, 'mode'>, bytes: Buffer): Promise<void> {
  await refuseLinksTo(file);
  await mkdir(dirname(file), { recursive: true });
  const temporary = join(dirname(file), TEMPORARY_NAME);
  await rm(temporary, { force: true });
  try {
    if (kindOf({ mode }) === 'link') await symlink(bytes, temporary);
    else {
      await writeFile(temporary, bytes, { flag: 'wx', mode: 0o600, flush: true });
      await chmod(temporary, mode & PERMISSIONS);
    }
    await rename(temporary, file);
  } catch (thrown) {
    await rm(temporary, { force: true });
    throw thrown;
  }
}
