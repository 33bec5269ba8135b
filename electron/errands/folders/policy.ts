import { join } from 'node:path';
import { maxBy } from 'es-toolkit';
import type { AllowedFolder } from '#shared/ipc/errands.ts';
import { type Failure, failure, type Result, success } from '#shared/result.ts';
import { isWithin, locate, namesBelow, realPathOf } from '../../storage/paths.ts';

/** Every path in a policy is a real path, so links and `..` cannot lead around it. */
export interface FolderPolicy {
  home: string;
  profile: string;
  /** Holds the errands' worktrees. Each takes its level from its project, so none can be named as a folder. */
  worktrees: string;
  applicationData: string[];
  allowed: AllowedFolder[];
}

export interface Places {
  home: string;
  profile: string;
  env: NodeJS.ProcessEnv;
}

const APPLICATION_DATA: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['Library', 'Applications'],
  win32: ['AppData'],
  linux: ['snap'],
};
const APPLICATION_DATA_VARIABLES = [
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'XDG_STATE_HOME',
  'XDG_CACHE_HOME',
  'APPDATA',
  'LOCALAPPDATA',
];

/**
 * Allowed folders were made real when the user added them, and are not resolved again:
 * an agent that swaps one for a link must not move the permission with it.
 */
export async function resolvePolicy(places: Places, allowed: AllowedFolder[]): Promise<FolderPolicy> {
  const [home, profile, worktrees, applicationData] = await Promise.all([
    realPathOf(places.home),
    realPathOf(places.profile),
    realPathOf(join(places.home, '.worklyn-worktrees')),
    Promise.all(
      [
        ...(APPLICATION_DATA[process.platform] ?? []).map((name) => join(places.home, name)),
        ...APPLICATION_DATA_VARIABLES.flatMap((name) => places.env[name] || []),
      ].map(realPathOf),
    ),
  ]);
  return {
    home,
    profile,
    worktrees,
    allowed,
    applicationData: applicationData.filter((folder) => !isWithin(home, folder)),
  };
}

/** The entry that covers a real path, or why none does. The closest entry decides. */
export function entryFor(policy: FolderPolicy, path: string): Result<AllowedFolder, Failure<'forbidden'>> {
  if (isWithin(path, policy.profile)) return failure('forbidden', 'it belongs to Worklyn Companion itself');
  if (isWithin(path, policy.worktrees)) return failure('forbidden', 'it belongs to the worktree of an errand');
  const entry = maxBy(
    policy.allowed.filter((folder) => isWithin(path, folder.path)),
    (folder) => folder.path.length,
  );
  if (!entry) return failure('forbidden', 'it is outside the folders that this computer allows');
  if (namesBelow(entry.path, path).some((name) => name.startsWith('.'))) {
    return failure('forbidden', 'it is a hidden folder, or inside one');
  }
  if (policy.applicationData.some((folder) => isWithin(path, folder) && !isWithin(entry.path, folder))) {
    return failure('forbidden', 'it holds application data');
  }
  return success(entry);
}

/** An agent can change all that lies below its folder, so what the folder contains counts too. */
function whyTooWide(policy: FolderPolicy, path: string, entry: AllowedFolder): string | undefined {
  if (path === policy.home) return 'it is the home folder itself. Choose a folder inside it';
  if (isWithin(policy.home, path)) return 'it contains the home folder';
  if (isWithin(policy.profile, path)) return 'it contains the profile of Worklyn Companion';
  if (isWithin(policy.worktrees, path)) return 'it contains the worktrees of errands';
  if (path !== entry.path && policy.applicationData.some((folder) => isWithin(folder, path))) {
    return 'it contains application data';
  }
  return undefined;
}

/** Where a run that asks for `typed` may work, and with what access. */
export async function folderForRun(policy: FolderPolicy, typed: string): Promise<Result<AllowedFolder>> {
  const refuse = (why: string): Failure => failure('forbidden', `No errand may run in ${typed || '~'}: ${why}.`);
  const { path, exists } = await locate(typed, policy.home);
  const entry = entryFor(policy, path);
  if (!entry.ok) return refuse(entry.error);
  const tooWide = whyTooWide(policy, path, entry.value);
  if (tooWide) return refuse(tooWide);
  if (!exists) return failure('folderMissing', `There is no folder ${typed} on this computer.`);
  const holdsReadOnly = policy.allowed.some((folder) => folder.access === 'readOnly' && isWithin(folder.path, path));
  return success({ path, access: holdsReadOnly ? 'readOnly' : entry.value.access });
}
