import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../../../storage/paths.ts';
import { ENV_FILE } from '../../../confinement/credentials.ts';
import { withImports } from '../../../instructions/instruction-files.ts';
import { readInside, realPathInside } from '../../../instructions/read-inside.ts';
import type { LaunchRequest } from '../../driver.ts';
import { findLinkOut, projectDirectories, readProjectInstructions } from '../instruction-links.ts';

const IMPORT = /(?<=^|\s)@(\S+)/g;

/** It imports any file of the repository. Outside the folder only Markdown may be, and not that where home is the repository. */
async function importsTooMuch(path: string, request: LaunchRequest, seen = new Set<string>()): Promise<boolean> {
  const { folder, installation } = request;
  const top = projectDirectories(folder).at(-1) ?? folder;
  if (seen.has(path) || seen.size > 1000) return !seen.has(path);
  seen.add(path);
  for (const [, mention = ''] of ((await readInside(top, path)) ?? '').matchAll(IMPORT)) {
    const imported = resolve(dirname(path), mention);
    const real = await realPathInside(top, imported);
    if (!real) continue;
    const isAllowed = isWithin(real, folder) || (real.endsWith('.md') && !isWithin(installation.home, top));
    if (!isAllowed || ENV_FILE.test(basename(real)) || (await importsTooMuch(imported, request, seen))) return true;
  }
  return false;
}

/** An instruction file in one of `directories` that would bring in, by a link or an import, what must stay unread. */
export async function findLeak(
  request: LaunchRequest,
  directories: string[],
  names: string[],
): Promise<string | undefined> {
  for (const path of directories.flatMap((directory) => names.map((name) => join(directory, name)))) {
    if (await importsTooMuch(path, request)) return path;
  }
  return findLinkOut(request.folder, directories, names);
}

export async function directoriesIn(folder: string): Promise<string[]> {
  const directories = [folder];
  for (const parent of directories) {
    const entries = await readdir(parent, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) if (entry.isDirectory()) directories.push(join(parent, entry.name));
  }
  return directories;
}

/** What it would have started with, less what must stay unread. */
export async function safeInstructions(folder: string, names: string[]): Promise<string> {
  const found = (await Promise.all(names.map((name) => readProjectInstructions(folder, name)))).flat().reverse();
  const files = (await Promise.all(found.map((file) => withImports(folder, file)))).flat();
  return files
    .filter(({ realPath }) => !ENV_FILE.test(basename(realPath)))
    .map(({ path, text }) => `--- Context from: ${path} ---\n${text}\n\n`)
    .join('');
}
