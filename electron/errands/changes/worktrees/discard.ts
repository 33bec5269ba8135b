import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { failure, type Result, success } from '#shared/result.ts';
import { entriesOf, readSmallFile } from '../../../agents/confinement/files.ts';
import type { Repository } from '../../../agents/confinement/repository.ts';
import type { User } from '../../../agents/environment.ts';
import { commitOf, openCheckout, settingOf } from '../checkout.ts';
import { removeFolders } from './make.ts';
import { readResult } from './result.ts';
import type { StoredWorktree } from './store.ts';

/** Puts onto the branch whatever only the worktree has, unless just that is already in the project. */
export async function saveToBranch(worktree: StoredWorktree, user: User): Promise<Result> {
  if (worktree.state === 'making' || !existsSync(worktree.top)) return success();
  const { checkout, tree, repositories } = await readResult(worktree, user);
  if (repositories.length > 0) {
    return failure(
      'unsaved',
      `No branch can keep ${repositories.join(', ')}: that is a repository of its own. Move it out first.`,
    );
  }
  const branch = `refs/heads/${worktree.branch}`;
  const [head, tip] = await Promise.all([commitOf(checkout, 'HEAD'), commitOf(checkout, branch)]);
  const isCommitted = tree === (await checkout.ask('rev-parse', '--verify', '--quiet', 'HEAD^{tree}'));
  const isOnABranch = head && (await checkout.ask('rev-list', '--max-count=1', head, '--not', '--branches')) === '';
  if (isOnABranch && (isCommitted || tree === worktree.applied)) return success();

  const parents = uniq([head, tip].filter(Boolean)).flatMap((commit) => ['-p', commit]);
  const identity = ['user.name', 'user.email']
    .map((key) => [key, settingOf(checkout, key)])
    .filter(([, value]) => value);
  const saved = await checkout.git(['commit-tree', ...parents, tree], {
    settings: Object.fromEntries(identity),
    input: 'Keep the work of a discarded worktree\n',
  });
  await checkout.git(['update-ref', branch, String(saved).trim(), tip]);
  return success();
}

function isCheckedOut({ common }: Repository, ref: string): boolean {
  const records = entriesOf(join(common, 'worktrees')).map(({ name }) => join(common, 'worktrees', name));
  return [common, ...records].some((folder) => readSmallFile(join(folder, 'HEAD')).trim() === `ref: ${ref}`);
}

/** Gives the branch if that stays, which with `keepsWork` it does whenever no other branch has its commits. */
export async function removeWorktree(
  worktree: StoredWorktree,
  keepsWork: boolean,
  user: User,
): Promise<string | undefined> {
  // The project may be gone.
  const project = await openCheckout(worktree.project, user).catch(() => undefined);
  await removeFolders(worktree, project?.repository);
  const { branch } = worktree;
  const ref = `refs/heads/${branch}`;
  const tip = project && (await commitOf(project, ref));
  if (!project || !tip) return undefined;
  const onlyHere = await project.ask('rev-list', '--max-count=1', tip, '--not', `--exclude=${branch}`, '--branches');
  if ((keepsWork && onlyHere) || isCheckedOut(project.repository, ref)) return branch;
  await project.git(['update-ref', '-d', ref, tip]);
  return undefined;
}
