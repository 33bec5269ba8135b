import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ancestry, isWithin } from '../../storage/paths.ts';
import { mentionsCredential } from './credentials.ts';
import { entriesOf, readSmallFile } from './files.ts';
import { askGit, type GitSetting, type GitUser, pathInSetting } from './git-settings.ts';
import { holdPlaceholder } from './placeholders.ts';
import { existing, type Reach } from './reach.ts';

const MAX_SEARCHED_FOLDERS = 500;
/** Each is a mount, made again for every command. */
const MAX_HIDDEN_UNTRACKED = 200;
export const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'target', '__pycache__']);
/** What a commit in a linked worktree writes in the repository that it belongs to. */
const SHARED_BY_WORKTREES = ['objects', 'refs', 'logs', 'reftable', 'lfs', 'rr-cache'];
/** Through each of these, git can be made to run a program. */
const CONTROLS = ['hooks', 'config', 'config.worktree', 'commondir', 'gitdir', 'modules', 'worktrees'];

export interface Repository {
  /** The top of the working tree. */
  top: string;
  gitFolder: string;
  /** Differs from `gitFolder` in a linked worktree. */
  common: string;
}

const linesIn = (file: string, pattern: RegExp): string[] =>
  Array.from(readSmallFile(file).matchAll(pattern), ([, value = '']) => value.trim());

/** An agent may have written a `.git` file, so it counts only if the folder that it names points back at it. */
function followGitFile(top: string): Repository | undefined {
  const [gitFolder] = existing(linesIn(join(top, '.git'), /^gitdir:(.+)/g).map((path) => resolve(top, path)));
  if (!gitFolder || isWithin(gitFolder, top)) return undefined;
  const leadsTo = (paths: string[]): string[] => existing(paths.map((path) => resolve(gitFolder, path)));
  const isWorktree = leadsTo(linesIn(join(gitFolder, 'gitdir'), /(.+)/g)).includes(join(top, '.git'));
  if (isWorktree && basename(dirname(gitFolder)) === 'worktrees') {
    return { top, gitFolder, common: dirname(dirname(gitFolder)) };
  }
  const isSubmodule = leadsTo(linesIn(join(gitFolder, 'config'), /^\s*worktree\s*=(.+)/gm)).includes(top);
  return isSubmodule ? { top, gitFolder, common: gitFolder } : undefined;
}

/** A repository around all of home holds the user's own settings, and is not the project's. */
export function findRepository(folder: string, privatePlaces: string[]): Repository | undefined {
  const top = ancestry(folder)
    .filter((path) => path === folder || !privatePlaces.some((place) => isWithin(place, path)))
    .find((path) => existsSync(join(path, '.git')));
  if (!top) return undefined;
  const gitFolder = join(top, '.git');
  if (!lstatSync(gitFolder).isDirectory()) return followGitFile(top);
  return existsSync(join(gitFolder, 'HEAD')) ? { top, gitFolder, common: gitFolder } : undefined;
}

/** The `.git` of each submodule, and of each other repository in the folders nearest to the top. */
export function findNestedRepositories(folder: string): string[] {
  const tops = submodulesOf(folder);
  const queue = [folder];
  for (const parent of queue) {
    for (const entry of entriesOf(parent)) {
      if (entry.name === '.git' && parent !== folder) tops.push(parent);
      const isSearched = entry.isDirectory() && !NOT_SEARCHED.has(entry.name);
      if (isSearched && queue.length < MAX_SEARCHED_FOLDERS) queue.push(join(parent, entry.name));
    }
  }
  return existing(tops.map((top) => join(top, '.git')));
}

/**
 * What git does not track outside `folder`, or `undefined` where that is too much to hide.
 * The tracked files stay readable, as they are in the history anyway: `git commit -a` would delete hidden ones.
 */
async function findUntrackedAround(folder: string, { top }: Repository, user: GitUser): Promise<string[] | undefined> {
  if (folder === top) return [];
  // Git does not look into submodules.
  const tops = [top, ...submodulesOf(top).filter((path) => !isWithin(path, folder) && existsSync(join(path, '.git')))];
  const listed = await Promise.all(
    tops.map(async (each) =>
      (await askGit(['ls-files', '--others', '--directory'], each, user))?.map((path) => resolve(each, path)),
    ),
  );
  const paths = listed.every((list) => list !== undefined) ? listed.flat() : undefined;
  const around = paths?.filter((path) => !isWithin(path, folder) && basename(path) !== 'node_modules');
  if (!around || around.length > MAX_HIDDEN_UNTRACKED) return undefined;
  // A link shows nothing that is not readable anyway, and hiding it would hide what it leads to.
  return existing(around).filter((path) => around.includes(path));
}

function submodulesOf(top: string): string[] {
  return existing(linesIn(join(top, '.gitmodules'), /^\s*path\s*=(.+)/gm).map((path) => join(top, path)))
    .filter((path) => path !== top && isWithin(path, top))
    .flatMap((path) => [path, ...submodulesOf(path)]);
}

/** The settings of submodules that hold a credential, such as a token in a remote's address. */
function secretSettingsOf(top: string): string[] {
  const settings = submodulesOf(top).map((path) => join(findRepository(path, [top])?.common ?? path, 'config'));
  return existing(settings).filter((file) => mentionsCredential(readSmallFile(file)));
}

export interface RepositoryReach extends Reach {
  release(): void;
}

/** What git needs in order to work in `folder` and, with `mayCommit`, to commit. */
export async function reachOfRepository(
  repository: Repository,
  { folder, mayCommit, settings }: { folder: string; mayCommit: boolean; settings: Promise<GitSetting[]> },
  user: GitUser,
): Promise<RepositoryReach> {
  const { top, gitFolder, common } = repository;
  const [untracked, all] = await Promise.all([findUntrackedAround(folder, repository, user), settings]);
  const seen = {
    hidden: [...(untracked ?? []), ...secretSettingsOf(top)],
    readable: [untracked ? top : join(top, '.git'), common],
  };
  const named = all.flatMap(({ file, key, value }) => [
    file,
    key === 'core.hookspath' ? pathInSetting(value, top, user.home) : undefined,
  ]);
  const controls = CONTROLS.map((name) => join(gitFolder, name));
  // A link cannot be kept from being replaced, except by protecting the folder that it is in.
  const hasLinkedControl = controls.some((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (!mayCommit || !untracked || hasLinkedControl) {
    return { ...seen, writable: [], readOnly: existing([...named, gitFolder, join(top, '.git')]), release() {} };
  }

  const isClone = gitFolder === common;
  const releases = [
    holdPlaceholder(join(gitFolder, 'config.worktree'), ''),
    holdPlaceholder(join(gitFolder, 'modules')),
    // A `commondir` would make git take its settings and hooks from elsewhere. This one names the folder itself.
    ...(isClone
      ? [holdPlaceholder(join(gitFolder, 'commondir'), '.\n'), holdPlaceholder(join(gitFolder, 'hooks'))]
      : []),
    // Another errand may get its worktree while this agent works.
    ...(isClone ? [holdPlaceholder(join(gitFolder, 'worktrees'))] : []),
  ];
  const shared = isClone ? [] : existing(SHARED_BY_WORKTREES.map((name) => join(common, name)));
  const gitFile = gitFolder === join(top, '.git') ? undefined : join(top, '.git');
  return {
    ...seen,
    writable: [gitFolder, ...shared.filter((path) => isWithin(path, common))],
    readOnly: existing([...named, ...controls, gitFile, join(common, 'hooks')]),
    release() {
      for (const release of releases.splice(0)) release();
    },
  };
}
