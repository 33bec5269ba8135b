import { existsSync } from 'node:fs';
import { copyFile, link, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { union } from 'es-toolkit';
import { entriesOf, readSmallFile } from '../../agents/confinement/files.ts';
import type { Repository } from '../../agents/confinement/repository.ts';
import { fieldsOf, type Git, linesOf } from './git.ts';
import type { RepositoryChange } from './records.ts';
import { onOneLine } from './short-list.ts';

const MAX_NAMED = 5;

export interface Refs {
  /** A branch's full name, or a commit while none is checked out. */
  head: string;
  branches: Record<string, string>;
}

/** For each path, its `mode oid stage` lines: one, or several during a merge. */
export type Staged = Map<string, string[]>;

export const isBranch = (head: string): boolean => head.startsWith('refs/');
export const tipOf = ({ head, branches }: Refs): string | undefined => (isBranch(head) ? branches[head] : head);
export const historyIn = (objects: string): string => join(objects, 'history.pack');
const indexOf = ({ gitFolder }: Repository): string => join(gitFolder, 'index');

export async function readRefs(git: Git, repository: Repository): Promise<Refs> {
  const options = { repository, answers: [1], timeoutMs: 30_000 };
  const [[branch], lines] = await Promise.all([
    git(['symbolic-ref', '--quiet', 'HEAD'], options).then(linesOf),
    git(['show-ref', '--head', '--heads'], options).then(linesOf),
  ]);
  const { HEAD = '', ...branches }: Refs['branches'] = Object.fromEntries(
    lines.map((line) => line.split(' ').reverse()),
  );
  return { head: branch ?? HEAD, branches };
}

export async function readStaged(git: Git, repository: Repository, index?: string): Promise<Staged> {
  const staged: Staged = new Map();
  for (const field of fieldsOf(await git(['ls-files', '--stage', '-z'], { repository, index }))) {
    const path = field.slice(field.indexOf('\t') + 1);
    staged.set(path, [...(staged.get(path) ?? []), field.slice(0, -path.length - 1)]);
  }
  return staged;
}

/** Git replaces the index and never writes into it, so a hard link is a copy that takes no room. */
export async function keepIndex(repository: Repository, copy: string): Promise<void> {
  if (!entriesOf(repository.gitFolder).some((entry) => entry.name === 'index' && entry.isFile())) return;
  await link(indexOf(repository), copy).catch(() => copyFile(indexOf(repository), copy));
}

/** They belong to whoever works in those worktrees, who may move them at any time. */
export function branchesInUseElsewhere({ gitFolder, common }: Repository): string[] {
  const linked = entriesOf(join(common, 'worktrees')).map(({ name }) => join(common, 'worktrees', name));
  const others = [common, ...linked].filter((folder) => folder !== gitFolder);
  return others.flatMap((folder) => /^ref: (.+)/.exec(readSmallFile(join(folder, 'HEAD')))?.[1] ?? []);
}

async function findStagedChanges(git: Git, repository: Repository, kept: string): Promise<RepositoryChange['staged']> {
  const bytesOf = async (file: string): Promise<Buffer> => (existsSync(file) ? readFile(file) : Buffer.alloc(0));
  if ((await bytesOf(kept)).equals(await bytesOf(indexOf(repository)))) return [];
  return stagedBetween(...(await Promise.all([readStaged(git, repository, kept), readStaged(git, repository)])));
}

function stagedBetween(earlier: Staged, later: Staged): RepositoryChange['staged'] {
  return union([...earlier.keys()], [...later.keys()]).flatMap((path) => {
    const [before = [], after = []] = [earlier.get(path), later.get(path)];
    return before.join() === after.join() ? [] : { path, before, after };
  });
}

export function changeBetween(before: Refs, after: Refs, staged: [Staged, Staged] | []): RepositoryChange {
  const branches = union(Object.keys(before.branches), Object.keys(after.branches))
    .map((name) => ({ name, before: before.branches[name], after: after.branches[name] }))
    .filter((branch) => branch.before !== branch.after);
  return {
    head: { before: before.head, after: after.head },
    tip: tipOf(after),
    branches,
    staged: staged.length === 2 ? stagedBetween(...staged) : [],
    notes: [],
  };
}

export function movesRefs({ head, branches }: RepositoryChange): boolean {
  return head.before !== head.after || branches.length > 0;
}

const namesIn = ({ head, branches }: RepositoryChange, side: 'before' | 'after'): string[] =>
  [head[side], ...branches.map((branch) => branch[side])].flatMap((name) => (name && !isBranch(name) ? name : []));
const tipsOf = (refs: Refs): string[] => union(Object.values(refs.branches), [tipOf(refs) ?? []].flat());

/** Copies the commits and staged contents that the change left in no branch, which a `git gc` would destroy. */
export async function keepHistory(
  git: Git,
  change: RepositoryChange,
  { repository, after, borrowed, file }: { repository: Repository; after: Refs; borrowed: string[]; file: string },
): Promise<void> {
  const blobs = change.staged.flatMap(({ before }) =>
    before.flatMap((line) => /^1[02]\d+ (\w+)/.exec(line)?.[1] ?? []),
  );
  const wanted = [...namesIn(change, 'before'), ...blobs];
  if (wanted.length === 0) return;
  const input = `${[...wanted, ...tipsOf(after).map((oid) => `^${oid}`)].join('\n')}\n`;
  const objects = [join(repository.common, 'objects'), ...borrowed];
  await writeFile(file, await git(['pack-objects', '--revs', '--stdout', '--quiet'], { repository, objects, input }));
}

async function notesOn(git: Git, repository: Repository, change: RepositoryChange, earlier: Refs): Promise<string[]> {
  const { head, branches, staged } = change;
  const nameOf = (ref: string): string => (isBranch(ref) ? ref.replace('refs/heads/', '') : ref.slice(0, 7));
  const input = `${[...namesIn(change, 'after'), ...tipsOf(earlier).map((oid) => `^${oid}`)].join('\n')}\n`;
  const log = ['rev-list', '--ignore-missing', '--oneline', '--stdin'];
  const commits = movesRefs(change) ? linesOf(await git(log, { repository, input })) : [];
  const notes = [
    ...branches.flatMap(({ name, before, after }) => {
      if (!before) return `Made the branch ${nameOf(name)}.`;
      if (!after) return `Deleted the branch ${nameOf(name)}.`;
      return `Moved ${nameOf(name)} from ${nameOf(before)} to ${nameOf(after)}.`;
    }),
  ].slice(0, MAX_NAMED);
  if (branches.length > MAX_NAMED) notes.push(`Changed ${branches.length - MAX_NAMED} more branches.`);
  if (head.before !== head.after) notes.push(`Switched from ${nameOf(head.before)} to ${nameOf(head.after)}.`);
  notes.push(...commits.slice(0, MAX_NAMED).map((commit) => `New commit: ${commit}`));
  if (commits.length > MAX_NAMED) notes.push(`Earlier new commits: ${commits.length - MAX_NAMED}.`);
  if (notes.length === 0 && staged.length > 0) notes.push('Changed what is staged.');
  return notes.map(onOneLine);
}

/** What a turn did to the branches and the index. Nothing, if it left them alone. */
export async function findRepositoryChange(
  git: Git,
  repository: Repository,
  kept: { refs: Refs; index: string; borrowed: string; history: string },
): Promise<RepositoryChange | undefined> {
  const [after, staged] = await Promise.all([
    readRefs(git, repository),
    findStagedChanges(git, repository, kept.index),
  ]);
  const elsewhere = branchesInUseElsewhere(repository);
  const all = changeBetween(kept.refs, after, []);
  const change = { ...all, staged, branches: all.branches.filter(({ name }) => !elsewhere.includes(name)) };
  if (!movesRefs(change) && staged.length === 0) return undefined;
  const [notes] = await Promise.all([
    notesOn(git, repository, change, kept.refs),
    // Without this copy an undo still works, unless the repository has lost those objects.
    keepHistory(git, change, { repository, after, borrowed: [kept.borrowed], file: kept.history }).catch(() => {}),
  ]);
  return { ...change, notes };
}
