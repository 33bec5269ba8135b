import { constants } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '../../storage/paths.ts';

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_LISTED_ENTRIES = 5000;

/** Where `path` really leads, if that exists and lies in `root`, which is a real path. */
export async function realPathInside(root: string, path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  return real && isWithin(real, root) ? real : undefined;
}

/** `undefined` unless `path` leads to an ordinary file in `root`, of 4 MB at most. */
export async function readBytesInside(root: string, path: string): Promise<Buffer | undefined> {
  const real = await realPathInside(root, path);
  if (!real) return undefined;
  // A link that was made meanwhile is not followed, and a named pipe is not waited for.
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {});
  if (!file) return undefined;
  try {
    const facts = await file.stat();
    return facts.isFile() && facts.size <= MAX_FILE_BYTES ? await file.readFile() : undefined;
  } finally {
    await file.close();
  }
}

/** The same as text, with no byte order mark. */
export async function readInside(root: string, path: string): Promise<string | undefined> {
  const bytes = await readBytesInside(root, path);
  return bytes && new TextDecoder().decode(bytes);
}

/** The files under `directory`, sorted, as paths relative to it with `/`. Links are followed only within `root`. */
export async function listInside(root: string, directory: string): Promise<string[]> {
  const files: string[] = [];
  let entriesLeft = MAX_LISTED_ENTRIES;

  async function visit(prefix: string, above: string[]): Promise<void> {
    const real = await realPathInside(root, join(directory, prefix));
    if (!real || above.includes(real)) return;
    for (const entry of await readdir(real, { withFileTypes: true }).catch(() => [])) {
      if (entriesLeft-- <= 0) return;
      const target = entry.isSymbolicLink() && (await realPathInside(root, join(real, entry.name)));
      const facts = target ? await stat(target).catch(() => entry) : entry;
      if (facts.isFile()) files.push(prefix + entry.name);
      if (facts.isDirectory()) await visit(`${prefix}${entry.name}/`, [...above, real]);
    }
  }

  await visit('', []);
  return files.sort();
}
