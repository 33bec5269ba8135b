import { existsSync } from 'node:fs';
import { uniq } from 'es-toolkit';
import type { ComputerSettings, FolderOptions } from '#shared/ipc/errands.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { isWithin, locate } from '../../storage/paths.ts';
import { entryFor, type FolderPolicy } from './policy.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const NOTHING_ADDED = { paths: [], variables: [], runsExtensions: false, customAgents: [] };

/** Made real now, like an allowed folder, so that a link swapped in later cannot move the permission. */
async function checkPath(typed: string, { home, profile }: FolderPolicy): Promise<Result<string>> {
  const { path } = await locate(typed, home);
  if (!existsSync(path)) return failure('folderMissing', `There is nothing at ${typed.trim()} on this computer.`);
  if (isWithin(path, profile))
    return failure('forbidden', 'The profile of Worklyn Companion is never open to errands.');
  if (isWithin(home, path)) return failure('forbidden', `${path} holds all your files. Name the ones that are needed.`);
  return success(path);
}

/** The list of folder options after one folder's change, or why the change is refused. */
export async function withFolderOptions(
  policy: FolderPolicy,
  { path: typed, ...change }: Partial<FolderOptions> & { path: string },
  settings: () => ComputerSettings,
): Promise<Result<FolderOptions[]>> {
  const stored = (path: string): FolderOptions | undefined =>
    settings().folderOptions.find((each) => each.path === path);
  // What is already listed can always be changed, even once it is gone or no longer allowed.
  const { path, exists } = stored(typed) ? { path: typed, exists: true } : await locate(typed, policy.home);
  if (!exists) return failure('folderMissing', `There is no folder ${typed.trim()} on this computer.`);
  const entry = entryFor(policy, path);
  if (!entry.ok && !stored(path)) return failure('forbidden', `No errand may run in ${path}: ${entry.error}.`);

  const paths: string[] = [];
  for (const each of change.paths ?? []) {
    const checked = stored(path)?.paths.includes(each) ? success(each) : await checkPath(each, policy);
    if (!checked.ok) return checked;
    paths.push(checked.value);
  }
  const variables = change.variables?.map((name) => name.trim().replace(/^\$/, ''));
  const wrong = variables?.find((name) => !VARIABLE_NAME.test(name));
  if (wrong !== undefined)
    return failure('invalid', 'Give only the name of a variable, such as NPM_TOKEN, and not its value.');

  const next: FolderOptions = { ...NOTHING_ADDED, ...stored(path), ...change, path };
  if (change.paths) next.paths = uniq(paths);
  if (variables) next.variables = uniq(variables);
  const isEmpty = !next.runsExtensions && next.paths.length + next.variables.length + next.customAgents.length === 0;
  const others = settings().folderOptions.filter((each) => each.path !== path);
  return success([...others, ...(isEmpty ? [] : [next])].sort((one, other) => one.path.localeCompare(other.path)));
}
