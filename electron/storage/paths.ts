import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';

const MAX_PATH_CHARACTERS = 4096;

/** Both paths must be absolute and normalised. A sibling that only shares a prefix is not within. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(withSeparator(folder));
}

export function withSeparator(folder: string): string {
  return folder.endsWith(sep) ? folder : folder + sep;
}

/** The names that lead from `folder` down to `path`, which lies within it. */
export function namesBelow(folder: string, path: string): string[] {
  return path.slice(folder.length).split(sep).filter(Boolean);
}

/** `folder` and each folder above it, nearest first. */
export function ancestry(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestry(dirname(folder))];
}

/** Resolves links as far as the path exists, so that a missing folder is judged by where it would be. */
export async function realPathOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path));
  }
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

export interface Location {
  /** The real path. */
  path: string;
  exists: boolean;
}

async function locateExactly(typed: string, home: string): Promise<Location> {
  const absolute = resolve(home, typed.replace(/^~(?=$|[/\\])/, '.'));
  // Merely looking at a Windows share would offer the user's credentials to whichever host the asker named.
  if (absolute.startsWith('\\\\') || absolute.length > MAX_PATH_CHARACTERS) return { path: absolute, exists: false };
  const [path, exists] = await Promise.all([realpath(absolute).catch(() => undefined), isFolder(absolute)]);
  // Only a path that was resolved whole can exist: a link made meanwhile must not pass for a folder.
  return path ? { path, exists } : { path: await realPathOf(absolute), exists: false };
}

/** Finds the folder that someone typed. `~` and relative paths start at home; stray spaces are forgiven. */
export async function locate(typed: string, home: string): Promise<Location> {
  const exact = await locateExactly(typed, home);
  return exact.exists || typed === typed.trim() ? exact : locateExactly(typed.trim(), home);
}
