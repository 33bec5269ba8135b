import { lstat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isWithin, namesBelow, realPathOf } from '../storage/paths.ts';

/** Where `path` really leads from `folder`, or `undefined` when that is outside it. */
export async function resolveInside(folder: string, path: string): Promise<string | undefined> {
  const [root, target] = await Promise.all([realPathOf(folder), realPathOf(resolve(folder, path))]);
  if (!isWithin(target, root)) return undefined;
  // A link that is still in the real path leads to nothing yet, and a write would follow it anywhere.
  let reached = root;
  for (const name of namesBelow(root, target)) {
    reached = join(reached, name);
    const facts = await lstat(reached).catch(() => undefined);
    if (!facts) break;
    if (facts.isSymbolicLink()) return undefined;
  }
  return target;
}
