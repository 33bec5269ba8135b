import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { difference } from 'es-toolkit';
import { ENV_FILE } from '../../confinement/credentials.ts';
import { askGit, findGit } from '../../confinement/git-settings.ts';
import { NOT_SEARCHED } from '../../confinement/repository.ts';
import type { LaunchRequest } from '../driver.ts';

async function findBelow(parent: string): Promise<string[]> {
  const entries = await readdir(parent, { withFileTypes: true }).catch(() => []);
  const found = entries.map((entry) => {
    const path = join(parent, entry.name);
    if (entry.isDirectory()) return NOT_SEARCHED.has(entry.name) ? [] : findBelow(path);
    return entry.isFile() && ENV_FILE.test(entry.name) ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * Keeps commands from the `.env` files that the file tools may not read either. A tracked one is left, since it is in
 * the history anyway and git could not commit without it, and so is one that the user has given to the folder.
 */
export async function hidingEnvFiles(request: LaunchRequest): Promise<LaunchRequest> {
  const { folder, confinement, extraPaths = [], installation } = request;
  const found = difference(await findBelow(folder), extraPaths);
  if (found.length === 0) return request;
  const user = { ...installation, git: findGit(folder, installation.env) };
  const tracked = (await askGit(['ls-files'], folder, user))?.map((path) => resolve(folder, path)) ?? [];
  return {
    ...request,
    confinement: { ...confinement, hidden: [...confinement.hidden, ...difference(found, tracked)] },
  };
}
