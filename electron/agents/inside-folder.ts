import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** The real path of something that need not exist yet. */
async function realTarget(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realTarget(dirname(path)), basename(path)),
  );
}

/** Where `path` really leads from `folder`, or `undefined` when that is outside it. */
export async function resolveInside(folder: string, path: string): Promise<string | undefined> {
  const [root, target] = await Promise.all([realTarget(folder), realTarget(resolve(folder, path))]);
  const way = relative(root, target);
  return way.split(sep)[0] === '..' || isAbsolute(way) ? undefined : target;
}
