import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { truncate } from 'es-toolkit/compat';
import type { CommitPlan, CommitRequest } from '#shared/ipc/ship.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { asInput, branchOf, type Checkout, commitOf, listUncommitted, STAGE, withOwnIndex } from '../checkout.ts';
import { fieldsOf } from '../git.ts';
import { CHANGED_SINCE, listPrograms, usersGit } from './users-git.ts';

const HOOKS = [
  'pre-commit',
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'post-index-change',
  'reference-transaction',
];
/** A commit would conclude each of these, with only the chosen files in it. */
const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};
const SUBJECT = { length: 72, separator: ' ', omission: '…' };
const MAX_BODY_CHARACTERS = 600;

/** What is known of the errand whose work is shipped. */
export interface Work {
  title: string;
  answer?: string;
  /** The files that it changed, from its folder. */
  paths: string[];
}

/** The errand's name, and the first paragraph of its answer if that says more than "Done". */
export function suggestMessage({ title, answer = '' }: Work): string {
  const subject = truncate(title.replace(/^please,? /i, '').replace(/\.$/, ''), SUBJECT);
  const [paragraph = ''] = answer.trim().split(/\n\s*\n/, 1);
  const isTelling =
    paragraph.split(' ').length > 4 && paragraph.length <= MAX_BODY_CHARACTERS && !paragraph.endsWith(':');
  return [subject.charAt(0).toUpperCase() + subject.slice(1), ...(isTelling ? [paragraph] : [])].join('\n\n');
}

export async function planCommit(checkout: Checkout, work: Work): Promise<Result<CommitPlan>> {
  const [, unfinished] =
    Object.entries(UNFINISHED).find(([name]) => existsSync(join(checkout.repository.gitFolder, name))) ?? [];
  if (unfinished)
    return failure('unfinished', `A ${unfinished} is under way in this repository. Finish or abort it first.`);
  const [branch, uncommitted] = await Promise.all([branchOf(checkout), listUncommitted(checkout)]);
  const errands = new Set(work.paths.map((path) => posix.join(checkout.scope, path)));
  return success({
    ...(await listPrograms(checkout, HOOKS, branch)),
    branch: branch || undefined,
    files: uncommitted.flatMap((file) =>
      file.path.endsWith('/') ? [] : { ...file, isErrands: errands.has(file.path) },
    ),
    message: suggestMessage(work),
  });
}

/** Commits the files as they are now. It uses an index of its own, so what else the user has staged stays staged. */
export async function commit(
  checkout: Checkout,
  { paths, message, ...consent }: CommitRequest,
): Promise<Result<string>> {
  const { git, ask } = checkout;
  if (!message.trim()) return failure('invalid', 'Write a message for the commit.');
  if (paths.length === 0) return failure('invalid', 'Choose at least one file.');
  const plan = await planCommit(checkout, { title: '', paths: [] });
  if (!plan.ok) return plan;
  if (plan.value.digest !== consent.digest) return CHANGED_SINCE;
  const offered = new Set(plan.value.files.map(({ path }) => path));
  const stale = paths.find((path) => !offered.has(path));
  if (stale !== undefined) return failure('changed', `${stale} has no change to commit. Nothing was committed.`);

  const before = await commitOf(checkout, 'HEAD');
  return withOwnIndex(checkout, async (index) => {
    const unchanged = await git(['write-tree'], { index });
    await usersGit(checkout, STAGE, { consent, index, input: asInput(paths) });
    if (unchanged.equals(await git(['write-tree'], { index }))) {
      return failure('invalid', 'These files are the same as in the last commit.');
    }
    // Without `--allow-empty` git may list the state of the tree, for which it starts a git in each submodule.
    await usersGit(checkout, ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file=-'], {
      ...{ consent, index },
      input: message.trim(),
    });
    const id = await ask('rev-parse', '--short', 'HEAD');
    // A hook may have added files of its own.
    const committed = before ? fieldsOf(await git(['diff-tree', '-r', '-z', '--name-only', before, 'HEAD'])) : paths;
    const input = asInput([...paths, ...committed]);
    try {
      await git(['reset', '--quiet', 'HEAD', '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
      return success(id);
    } catch (thrown) {
      return failure('index', `Committed as ${id}, but the index still holds the old files (${messageOf(thrown)}).`);
    }
  });
}
