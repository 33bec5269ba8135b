import { existsSync } from 'node:fs';
import { cp, glob, lstat, mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Repository } from '../../../agents/confinement/repository.ts';
import type { User } from '../../../agents/environment.ts';
import { resolveInside } from '../../../agents/inside-folder.ts';
import { type Checkout, commitOf, openCheckout } from '../checkout.ts';
import type { StoredWorktree } from './store.ts';

/** Removes the files and git's record of them. The branch stays. */
export async function removeFolders({ id, top }: StoredWorktree, project?: Repository): Promise<void> {
  await rm(top, { recursive: true, force: true, maxRetries: 3 });
  const records = project && join(project.common, 'worktrees');
  if (records && (await realpath(records).catch(() => '')) === records) {
    await rm(join(records, id), { recursive: true, force: true });
  }
}

/**
 * Writes what `git worktree add` would, as gitrepository-layout(5) describes it.
 * That command works only with the repository's own settings, and so would run its hooks and filters.
 */
async function register({ id, top, branch }: StoredWorktree, { common }: Repository): Promise<Repository> {
  const [records, gitFolder] = [join(common, 'worktrees'), join(common, 'worktrees', id)];
  await mkdir(records, { recursive: true });
  if ((await realpath(records)) !== records) throw new Error(`${records} is a link.`);
  await mkdir(gitFolder);
  await mkdir(top, { recursive: true, mode: 0o700 });
  await writeFile(join(top, '.git'), `gitdir: ${gitFolder}\n`);
  const files = { commondir: '../..', HEAD: `ref: refs/heads/${branch}`, gitdir: join(top, '.git') };
  for (const [name, line] of Object.entries(files)) await writeFile(join(gitFolder, name), `${line}\n`, { flag: 'wx' });
  return { top, gitFolder, common };
}

/** Links are copied as links and never followed, since an agent may have left them on either side. */
async function copyUntracked({ project, folder }: StoredWorktree, patterns: string[]): Promise<void> {
  for await (const path of glob(patterns, { cwd: project })) {
    const [from, to] = await Promise.all([project, folder].map((root) => resolveInside(root, dirname(path))));
    if (!from || !to) continue;
    await cp(join(from, basename(path)), join(to, basename(path)), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      async filter(source, target) {
        const [facts, present] = await Promise.all([lstat(source), lstat(target).catch(() => undefined)]);
        if (basename(source) === '.git') return false;
        if (facts.isDirectory()) return !present || present.isDirectory();
        return !present && (facts.isFile() || facts.isSymbolicLink());
      },
    });
  }
}

async function checkOut(project: Checkout, worktree: StoredWorktree): Promise<string> {
  const branch = `refs/heads/${worktree.branch}`;
  const [head, kept] = await Promise.all([commitOf(project, 'HEAD'), commitOf(project, branch)]);
  if (!head) throw new Error('The repository has no commit yet.');
  if (existsSync(join(project.repository.common, 'reftable')))
    throw new Error('The repository keeps its refs in a reftable.');
  const repository = await register(worktree, project.repository);
  if (!kept) await project.git(['update-ref', '-m', 'Branch for an errand', branch, head, '']);
  await project.git(['read-tree', '--reset', '-u', kept || head], {
    repository,
    settings: { 'checkout.workers': '0' },
  });
  if ((await realpath(worktree.folder).catch(() => '')) !== worktree.folder) {
    throw new Error(`The folder ${worktree.project} is not in the last commit.`);
  }
  return kept ? (worktree.base ?? ((await project.ask('merge-base', head, kept)) || kept)) : head;
}

/** Checks out the project's last commit on a new branch, or the branch that a discard kept. Gives the commit that it began at. */
export async function makeWorktree(worktree: StoredWorktree, copied: string[], user: User): Promise<string> {
  const project = await openCheckout(worktree.project, user);
  // What a kill left of an earlier try.
  await removeFolders(worktree, project.repository);
  try {
    const base = await checkOut(project, worktree);
    await copyUntracked(worktree, copied);
    return base;
  } catch (thrown) {
    await removeFolders(worktree, project.repository);
    throw thrown;
  }
}
