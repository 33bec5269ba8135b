import { readdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { uniq } from 'es-toolkit';
import type { DirectoryListing } from '#shared/worklyn/errand.ts';
import { isFolder, isWithin, locate, namesBelow, realPathOf, withSeparator } from '../../storage/paths.ts';
import { entryFor, type FolderPolicy } from './policy.ts';

const MAX_LISTED_FOLDERS = 20_000;

async function allowedNamesIn(policy: FolderPolicy, folder: string): Promise<string[]> {
  const prefix = withSeparator(folder);
  // A plain child of an allowed folder is allowed unless the policy names it, so most entries need no check.
  const special = [policy.profile, ...policy.applicationData].flatMap((path) =>
    dirname(path) === folder ? namesBelow(folder, path) : [],
  );
  const names: string[] = [];
  const doubtful: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.name.startsWith('.')) continue;
    if (entry.isSymbolicLink() || special.includes(entry.name)) doubtful.push(entry.name);
    else if (entry.isDirectory()) names.push(entry.name);
  }
  await Promise.all(
    doubtful.map(async (name) => {
      const target = await realPathOf(prefix + name);
      if (entryFor(policy, target).ok && (await isFolder(target))) names.push(name);
    }),
  );
  return names;
}

/**
 * The allowed folders under a path, and those that lead to one.
 * A forbidden, missing or unreadable path has an empty listing, since `browse` has no way to refuse.
 */
export async function browse(policy: FolderPolicy, asked: string): Promise<DirectoryListing> {
  const { path: folder, exists } = await locate(asked, policy.home);
  const starts = [policy.home, ...policy.allowed.map(({ path }) => path)];
  const startsBelow = starts.filter((start) => isWithin(start, folder));
  const waysDown = uniq(startsBelow.flatMap((start) => namesBelow(folder, start).slice(0, 1)));
  const holdsAll = startsBelow.length === starts.length;
  // The top is the deepest folder that holds home and all that is allowed.
  const isAboveTop = holdsAll && waysDown.length === 1 && !starts.includes(folder);
  const isAllowed = entryFor(policy, folder).ok;
  const isOnTheWay = startsBelow.length > 0 && !isAboveTop;
  if (!exists || !(isAllowed || isOnTheWay)) return { path: asked, directories: [] };

  const names = isAllowed ? await allowedNamesIn(policy, folder) : [];
  names.push(...waysDown.filter((name) => !names.includes(name)));
  const prefix = withSeparator(folder);
  const directories = names
    .sort((one, other) => one.localeCompare(other))
    .slice(0, MAX_LISTED_FOLDERS)
    // Joined, since V8 turns flat strings into JSON twice as fast as concatenated ones.
    .map((name) => ({ name, path: [prefix, name].join('') }));
  return { path: asked, ...(!holdsAll && { parent: dirname(folder) }), directories };
}
