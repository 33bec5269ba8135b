import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix, relative, sep } from 'node:path';
import { chunk, noop, partition } from 'es-toolkit';
import { MAX_FILE_BYTES } from '#shared/ipc/changes.ts';
import type { ApplyOutcome } from '#shared/ipc/worktrees.ts';
import type { User } from '../../../agents/environment.ts';
import { asInput, type Checkout, openCheckout, withOwnIndex } from '../checkout.ts';
import { parentsOf } from '../entries.ts';
import { fieldsOf } from '../git.ts';
import { mergeText } from '../merge-text.ts';
import { putFile, refuseLinksTo } from '../undo/disk.ts';
import { readResult } from './result.ts';
import type { StoredWorktree } from './store.ts';

// A three-way merge of files: where the worktree began, what it holds now, and what the project holds now.
// Only files are written, each in one step, and never the project's index or branch. After a kill, apply again.

const SUBMODULE = '160000';

interface Version {
  mode: string;
  oid: string;
}

/** `path` starts at the top of the repository. A missing version does not exist. */
interface FileChange {
  path: string;
  base?: Version;
  theirs?: Version;
}

type FileToApply = FileChange & { action: 'none' | 'take' | 'clash' | 'merge' | 'mark'; merged?: Buffer };

const isFile = (version?: Version): boolean => version?.mode.startsWith('100') ?? false;
const isSame = (one?: Version, other?: Version): boolean => one?.oid === other?.oid && one?.mode === other?.mode;
const factsOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);

async function listChanges({ git, scope }: Checkout, from: string, to: string): Promise<FileChange[]> {
  const versionOf = (mode = '', oid = ''): Version | undefined => (Number(mode) ? { mode, oid } : undefined);
  return chunk(fieldsOf(await git(['diff-tree', '-r', '-z', from, to, '--', scope])), 2).map(
    ([line = '', path = '']) => {
      const [oldMode, newMode, oldOid, newOid] = line.slice(1).split(' ');
      return { path, base: versionOf(oldMode, oldOid), theirs: versionOf(newMode, newOid) };
    },
  );
}

/** The project's files as git would store them, so that line endings and filters make no difference. */
async function readOurs(
  { git, repository }: Checkout,
  from: string,
  paths: string[],
  index: string,
): Promise<Map<string, Version>> {
  const present = new Set<string>();
  for (const path of paths) {
    const [own, ...parents] = await Promise.all(
      [path, ...parentsOf(path)].map((each) => factsOf(join(repository.top, each))),
    );
    if ((own?.isFile() || own?.isSymbolicLink()) && parents.every((each) => each?.isDirectory())) present.add(path);
  }
  await git(['read-tree', from], { index });
  await git(['update-index', '--add', '--replace', '--info-only', '-z', '--stdin'], {
    index,
    input: asInput([...present]),
  });
  const entries = fieldsOf(await git(['ls-files', '--stage', '-z'], { index })).flatMap((line) => {
    const [mode = '', oid = ''] = line.split(' ', 2);
    const path = line.slice(line.indexOf('\t') + 1);
    return present.has(path) ? [[path, { mode, oid }] as const] : [];
  });
  return new Map(entries);
}

/** Whether something of the user's stands where a new file would go: a folder, or a file or link on the way there. */
async function isBlocked(top: string, path: string, removed: Set<string>): Promise<boolean> {
  for (const parent of parentsOf(path)) {
    const facts = await factsOf(join(top, parent));
    if (!facts?.isDirectory()) return facts !== undefined && !removed.has(parent);
  }
  const facts = await factsOf(join(top, path));
  if (!facts?.isDirectory()) return facts !== undefined;
  const inside = await readdir(join(top, path), { recursive: true, withFileTypes: true });
  const pathOf = (file: string): string => relative(top, file).replaceAll(sep, '/');
  return (
    inside.length === 0 ||
    inside.some((each) => !each.isDirectory() && !removed.has(pathOf(join(each.parentPath, each.name))))
  );
}

async function merge(project: Checkout, worktree: StoredWorktree, change: FileChange): Promise<FileToApply> {
  const { path, base } = change;
  const files = [join(project.repository.top, path), join(worktree.top, path)];
  const sizes = await Promise.all(files.map(async (file) => (await lstat(file)).size));
  if (sizes.some((size) => size > MAX_FILE_BYTES)) return { ...change, action: 'clash' };
  const [ours = '', theirs = ''] = await Promise.all(files.map((file) => readFile(file, 'latin1')));
  const original = base
    ? (await project.git(['cat-file', '--filters', `--path=${path}`, base.oid])).toString('latin1')
    : '';
  // Git may have given the worktree other line endings than the user's copy has.
  const hasOwnEndings = ours.includes('\r\n') && !original.includes('\r\n');
  const bytesOf = (text: string): Buffer =>
    Buffer.from(hasOwnEndings ? text.replace(/\r?\n/g, '\r\n') : text, 'latin1');
  const sides = { ours: Buffer.from(ours, 'latin1'), base: bytesOf(original), theirs: bytesOf(theirs) };
  const workplace = { git: project.git, temporary: tmpdir() };
  const clean = await mergeText(workplace, sides);
  const merged = clean ?? (await mergeText(workplace, sides, { marksClashes: true }));
  return { ...change, action: clean ? 'merge' : merged ? 'mark' : 'clash', merged };
}

async function plan(
  project: Checkout,
  worktree: StoredWorktree,
  changes: FileChange[],
  mine: Map<string, Version>,
): Promise<FileToApply[]> {
  const removed = new Set(
    changes.filter(({ path, base, theirs }) => !theirs && isSame(mine.get(path), base)).map(({ path }) => path),
  );
  async function stepFor(change: FileChange): Promise<FileToApply> {
    const { path, base, theirs } = change;
    const ours = mine.get(path);
    if (base?.mode === SUBMODULE || theirs?.mode === SUBMODULE) return { ...change, action: 'clash' };
    if (isSame(ours, theirs)) return { ...change, action: 'none' };
    if (isSame(ours, base)) {
      return {
        ...change,
        action: !ours && (await isBlocked(project.repository.top, path, removed)) ? 'clash' : 'take',
      };
    }
    const canMerge = isFile(ours) && isFile(theirs) && (!base || isFile(base));
    return canMerge ? merge(project, worktree, change) : { ...change, action: 'clash' };
  }
  const steps: FileToApply[] = [];
  for (const change of changes) steps.push(await stepFor(change));
  return steps;
}

async function remove({ repository: { top }, scope }: Checkout, { path }: FileToApply): Promise<void> {
  await rm(join(top, path));
  const emptied = parentsOf(path).filter((parent) => scope === '.' || parent.length > scope.length);
  for (const parent of emptied.reverse()) await rmdir(join(top, parent)).catch(noop);
}

async function write(
  top: string,
  worktree: StoredWorktree,
  { path, base, theirs, merged }: FileToApply,
): Promise<void> {
  const [source, target] = [join(worktree.top, path), join(top, path)];
  await refuseLinksTo(source);
  const [facts, present] = await Promise.all([lstat(source), factsOf(target)]);
  const bytes = merged ?? (await (facts.isSymbolicLink() ? readlink(source, 'buffer') : readFile(source)));
  if (!present?.isFile() || !facts.isFile()) return putFile(target, facts, bytes);
  // The user's permissions stay, unless the errand changed whether the file is executable.
  const switched = theirs?.mode === '100755' ? present.mode | ((present.mode & 0o444) >> 2) : present.mode & ~0o111;
  return putFile(target, { mode: base?.mode === theirs?.mode ? present.mode : switched }, bytes);
}

/** `tree` says what the project has now taken, and is where the next merge begins. */
export async function applyWorktree(
  worktree: StoredWorktree,
  despiteClashes: boolean,
  user: User,
): Promise<ApplyOutcome & { tree?: string }> {
  const [project, result] = await Promise.all([openCheckout(worktree.project, user), readResult(worktree, user)]);
  const { git, ask, scope } = project;
  // Git clears away a tree that nothing refers to, after some weeks.
  const applied = worktree.applied && (await ask('rev-parse', '--verify', '--quiet', `${worktree.applied}^{tree}`));
  const from = applied || worktree.base || (await ask('merge-base', 'HEAD', `refs/heads/${worktree.branch}`));
  const changes = await listChanges(project, from, result.tree);

  return withOwnIndex(project, async (index) => {
    const ours = await readOurs(
      project,
      from,
      changes.map(({ path }) => path),
      index,
    );
    const repositories = result.repositories.filter((path) => !changes.some((change) => `${change.path}/` === path));
    const steps = [
      ...(await plan(project, worktree, changes, ours)),
      ...repositories.map((path): FileToApply => ({ path, action: 'clash' })),
    ];
    const clashes = steps
      .filter(({ action }) => action === 'clash' || action === 'mark')
      .map(({ path, action }) => ({ path: posix.relative(scope, path), isText: action === 'mark' }));
    const fileCount = steps.filter(({ action }) => action === 'take' || action === 'merge').length;
    if (clashes.length > 0 && !despiteClashes) return { isApplied: false, fileCount, clashes };

    const taken = steps.filter(({ action }) => action !== 'clash');
    const [writes, removals] = partition(
      taken.filter(({ action }) => action !== 'none'),
      ({ theirs }) => theirs !== undefined,
    );
    for (const step of removals) await remove(project, step);
    for (const step of writes) await write(project.repository.top, worktree, step);

    const entries = taken.map(({ path, base, theirs }) => `${theirs?.mode ?? 0} ${(theirs ?? base)?.oid}\t${path}`);
    await git(['read-tree', from], { index });
    await git(['update-index', '--replace', '-z', '--index-info'], { index, input: asInput(entries) });
    return { isApplied: true, fileCount, clashes, tree: String(await git(['write-tree'], { index })).trim() };
  });
}
