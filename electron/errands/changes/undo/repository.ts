import { createReadStream, existsSync } from 'node:fs';
import { noop } from 'es-toolkit';
import type { Repository } from '../../../agents/confinement/repository.ts';
import { ANY_NAME, type Git } from '../git.ts';
import type { RepositoryChange } from '../records.ts';
import {
  branchesInUseElsewhere,
  changeBetween,
  isBranch,
  keepHistory,
  type Refs,
  readRefs,
  readStaged,
  tipOf,
} from '../repository-change.ts';

const REASON = ['-m', 'Worklyn Companion: undo changes'];
/** A commit that an undo takes off its branch stays reachable from a ref in here. */
const KEPT_REFS = 'refs/worklyn/undone';

/** Takes `change` out of `refs`. False if they have moved on since. */
function revertRefs(refs: Refs, { head, branches }: RepositoryChange, elsewhere: string[]): boolean {
  let isClean = head.before === head.after || [head.before, head.after].includes(refs.head);
  if (head.before !== head.after) refs.head = head.before;
  for (const { name, before, after } of branches) {
    if (elsewhere.includes(name)) continue;
    isClean &&= [before, after].includes(refs.branches[name]);
    if (before) refs.branches[name] = before;
    // A branch that the turn made stays, with its commits, unless it is the first of a new repository.
    else if (name === head.before) delete refs.branches[name];
  }
  return isClean;
}

/** Works out what taking out `history`, newest first, does to the branches and the index. `file` gets what it displaces. */
export async function planRepository(
  git: Git,
  repository: Repository,
  history: RepositoryChange[],
  { isForced, file }: { isForced: boolean; file: string },
): Promise<RepositoryChange | 'clash'> {
  const [now, stagedNow] = await Promise.all([readRefs(git, repository), readStaged(git, repository)]);
  const [refs, staged] = [structuredClone(now), new Map(stagedNow)];
  const elsewhere = branchesInUseElsewhere(repository);
  for (const change of history) {
    const tip = tipOf(refs);
    if (!revertRefs(refs, change, elsewhere) && !isForced) return 'clash';
    // What was staged means nothing beside a commit that the user has made since.
    if (tip !== change.tip && tip === tipOf(refs)) continue;
    for (const { path, before, after } of change.staged) {
      if (isForced || (staged.get(path) ?? []).join() === after.join()) staged.set(path, before);
    }
  }
  if (elsewhere.includes(refs.head) && refs.head !== now.head) {
    throw new Error(
      `${refs.head.replace('refs/heads/', '')} is checked out in another worktree, so it cannot be put back.`,
    );
  }
  const change = changeBetween(now, refs, [stagedNow, staged]);
  await keepHistory(git, change, { repository, after: now, borrowed: [], file }).catch(noop);
  return change;
}

/** `histories` are packs of what the repository may have lost. It can be repeated after a kill. */
export async function applyRepository(
  git: Git,
  repository: Repository,
  { head, branches, staged }: RepositoryChange,
  histories: string[],
): Promise<void> {
  const run = (...args: string[]): Promise<Buffer> => git(args, { repository });
  const keep = (oid: string): Promise<Buffer> => run('update-ref', `${KEPT_REFS}/${oid}`, oid);
  for (const file of histories.filter((each) => existsSync(each))) {
    await git(['unpack-objects', '-q'], { repository, input: createReadStream(file) });
  }
  const [now, stagedNow] = await Promise.all([readRefs(git, repository), readStaged(git, repository)]);

  // The index comes first, since its lock is the likeliest to be taken. A mode of 0 removes a path.
  const due = staged.filter(({ path, before }) => (stagedNow.get(path) ?? []).join() === before.join());
  const input = [
    ...due.flatMap(({ path, before: [line] }) => (line ? `0 ${line.split(' ')[1]}\t${path}\0` : [])),
    ...due.flatMap(({ path, after }) => after.map((line) => `${line}\t${path}\0`)),
  ].join('');
  if (input) await git(['update-index', '-z', '--index-info'], { repository, input, settings: ANY_NAME });
  for (const { name, before, after } of branches) {
    if (now.branches[name] !== before) continue;
    if (before) await keep(before);
    await run('update-ref', ...REASON, ...(after ? [name, after] : ['-d', name]), before ?? '');
  }
  if (head.before === head.after || now.head !== head.before) return;
  if (!isBranch(head.before)) await keep(head.before);
  if (isBranch(head.after)) await run('symbolic-ref', ...REASON, 'HEAD', head.after);
  else await run('update-ref', ...REASON, '--no-deref', 'HEAD', head.after);
}
