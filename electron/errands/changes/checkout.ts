import { copyFile, mkdtemp, rm, stat, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, relative, sep } from 'node:path';
import { omit, pick } from 'es-toolkit';
import type { UncommittedFile } from '#shared/ipc/ship.ts';
import { findGit, type GitSetting, pathInSetting, readGitSettings } from '../../agents/confinement/git-settings.ts';
import { existing } from '../../agents/confinement/reach.ts';
import { findRepository, type Repository } from '../../agents/confinement/repository.ts';
import type { User } from '../../agents/environment.ts';
import { type Environment, splitPath } from '../../agents/environment.ts';
import { isWithin } from '../../storage/paths.ts';
import { fieldsOf, type Git, NO_GIT, openGit } from './git.ts';

const SETTINGS_MS = 60_000;
/** These say how files are written, and can name no program, so they are taken from the repository too. */
const FILE_FORMAT = /^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$/;
/** Each would lead git to another repository than the one that was looked at. */
const PLACES = ['GIT_DIR', 'GIT_COMMON_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_OBJECT_DIRECTORY'];

/** A folder in a repository's working tree. */
export interface Checkout {
  repository: Repository;
  /** The folder, as a path from the top with forward slashes. It is `.` for the top itself. */
  scope: string;
  /** Runs the user's own filters, such as LFS, and nothing that the repository sets up. */
  git: Git;
  /** The same, for a short answer. It is empty where git says no. */
  ask(...args: string[]): Promise<string>;
  /** `isUsers` is false for what an agent could have written. */
  settings: (GitSetting & { isUsers: boolean })[];
  /** Git itself and the user's variables, with no folder of the repository on the PATH. */
  program: string;
  env: Environment;
}

function settingsToCarry({ repository, settings, env }: Omit<Checkout, 'git' | 'ask'>, home: string): Environment {
  const own = settings.filter(({ isUsers }) => isUsers);
  const fileFor = (key: string, name: string): string => {
    const usual = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', name);
    return pathInSetting(own.findLast((setting) => setting.key === key)?.value ?? usual, home, home);
  };
  const carried = settings.filter(
    ({ key, isUsers }) => FILE_FORMAT.test(key) || (isUsers && key.startsWith('filter.')),
  );
  return {
    ...Object.fromEntries(carried.map(({ key, value }) => [key, value])),
    'core.excludesFile': fileFor('core.excludesfile', 'ignore'),
    'core.attributesFile': fileFor('core.attributesfile', 'attributes'),
    'lfs.storage': join(repository.common, 'lfs'),
  };
}

/** Throws, in words fit to show, if git is missing or cannot read a repository there. */
export async function openCheckout(folder: string, { home, profile, env: whole }: User): Promise<Checkout> {
  const repository = findRepository(folder, [home, profile]);
  if (!repository) throw new Error(`${folder} is not in a git repository.`);
  const isInRepository = (path: string): boolean =>
    [path, ...existing([path])].some((each) => isWithin(each, repository.top) || isWithin(each, repository.common));
  const path = splitPath(whole.PATH).filter((entry) => !isInRepository(entry));
  const env = { ...omit(whole, PLACES), PATH: path.join(delimiter) } as Environment;
  const program = findGit(repository.top, env);
  const opened = openGit(join(profile, 'changes'), repository.top, env);
  if (!program || !opened.ok) throw new Error(NO_GIT.error);

  const all = await readGitSettings(repository.top, { home, env, git: program, timeoutMs: SETTINGS_MS });
  if (!all.some(({ scope }) => scope === 'local')) throw new Error(`Git cannot read the repository ${repository.top}.`);
  const settings = all.map((setting) => ({
    ...setting,
    isUsers: !['local', 'worktree'].includes(setting.scope) && !(setting.file && isInRepository(setting.file)),
  }));
  const scope = relative(repository.top, folder).replaceAll(sep, '/') || '.';
  const facts = { repository, scope, settings, program, env };
  const carried = settingsToCarry(facts, home);
  const git: Git = (args, options) =>
    opened.value(args, {
      repository,
      ...options,
      settings: { ...carried, ...options?.settings },
      env: { ...pick(env, ['PATH', 'HOME']), GIT_LITERAL_PATHSPECS: '1', ...options?.env },
    });
  return { ...facts, git, ask: async (...args) => String(await git(args, { answers: [1] })).trim() };
}

export function settingOf({ settings }: Checkout, key: string): string | undefined {
  return settings.findLast((setting) => setting.key === key)?.value;
}

/** Empty when no branch is checked out. */
export async function branchOf({ ask }: Checkout): Promise<string> {
  return (await ask('symbolic-ref', '--quiet', 'HEAD')).replace(/^refs\/heads\//, '');
}

/** Empty where `name` leads to no commit. */
export function commitOf({ ask }: Checkout, name: string): Promise<string> {
  return ask('rev-parse', '--verify', '--quiet', `${name}^{commit}`);
}

export const asInput = (paths: string[]): string => paths.map((path) => `${path}\0`).join('');

/** What differs from the last commit. A repository inside this one is never entered, and its path ends in a slash. */
export async function listUncommitted({ git, scope, repository }: Checkout): Promise<UncommittedFile[]> {
  const excluded = existing([join(repository.common, 'info', 'exclude')]).map((file) => `--exclude-from=${file}`);
  const [tracked, untracked] = await Promise.all([
    git([
      'status',
      '--porcelain',
      '-z',
      '--untracked-files=no',
      '--no-renames',
      '--ignore-submodules=all',
      '--',
      scope,
    ]),
    git(['ls-files', '-z', '--others', '--exclude-standard', ...excluded, '--', scope]),
  ]);
  const statuses = new Map<string, UncommittedFile['status']>();
  for (const line of fieldsOf(tracked)) {
    const [marks, path] = [line.slice(0, 2), line.slice(3)];
    if (marks !== 'AD') statuses.set(path, marks.includes('D') ? 'deleted' : marks.includes('A') ? 'added' : 'changed');
  }
  for (const path of fieldsOf(untracked)) statuses.set(path, statuses.has(path) ? 'changed' : 'added');
  return [...statuses]
    .map(([path, status]) => ({ path, status }))
    .sort((one, other) => (one.path < other.path ? -1 : 1));
}

/** The arguments that put the files named by the input into an index. Unlike `git add`, they start no git in a submodule. */
export const STAGE = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];

/** Gives `work` an index that holds the last commit. It starts as a copy of the user's, so no file is read again. */
export async function withOwnIndex<Value>(checkout: Checkout, work: (index: string) => Promise<Value>): Promise<Value> {
  const folder = await mkdtemp(join(tmpdir(), 'companion-index-'));
  const [index, users] = [join(folder, 'index'), join(checkout.repository.gitFolder, 'index')];
  try {
    const [head, facts] = await Promise.all([commitOf(checkout, 'HEAD'), stat(users).catch(() => undefined)]);
    if (head && facts?.isFile()) {
      await copyFile(users, index);
      // Git reads again the files that are as new as the index.
      await utimes(index, facts.atime, facts.mtime);
    }
    await checkout.git(['read-tree', ...(head ? ['--reset', head] : ['--empty'])], { index });
    return await work(index);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
