import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { chmod, cp, lstat, mkdir, mkdtemp, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, posix, relative, sep } from 'node:path';
import { chunk, noop, partition, range } from 'es-toolkit';
import type { ApplyOutcome } from '#shared/ipc/worktrees.ts';
import type { User } from '../../../agents/environment.ts';
import { asInput, type Checkout, openCheckout, withOwnIndex } from '../checkout.ts';
import { fieldsOf } from '../git.ts';
import { readResult } from './result.ts';
import type { StoredWorktree } from './store.ts';

// A three-way merge of files: where the worktree began, what it holds now, and what the project holds now.
// Only files are written, each in one step, and never the project's index or branch. After a kill, apply again.

const MAX_MERGED_BYTES = 20 * 2 ** 20;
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

type Step = FileChange & { action: 'none' | 'take' | 'clash' | 'merge' | 'mark'; merged?: Buffer };

const isFile = (version?: Version): boolean => version?.mode.startsWith('100') ?? false;
const isSame = (one?: Version, other?: Version): boolean => one?.oid === other?.oid && one?.mode === other?.mode;
const factsOf = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);
const parentsOf = (path: string): string[] => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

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

async function merge(project: Checkout, worktree: StoredWorktree, change: FileChange): Promise<Step> {
  const { path, base } = change;
  const files = [join(project.repository.top, path), join(worktree.top, path)];
  const sizes = await Promise.all(files.map(async (file) => (await lstat(file)).size));
  if (sizes.some((size) => size > MAX_MERGED_BYTES)) return { ...change, action: 'clash' };
  const [ours = '', theirs = ''] = await Promise.all(files.map((file) => readFile(file, 'latin1')));
  const original = base
    ? (await project.git(['cat-file', '--filters', `--path=${path}`, base.oid])).toString('latin1')
    : '';
  if ([ours, original, theirs].some((text) => text.includes('\0'))) return { ...change, action: 'clash' };
  // Git may have given the worktree other line endings than the user's copy has.
  const hasOwnEndings = ours.includes('\r\n') && !original.includes('\r\n');
  const sides = [ours, ...[original, theirs].map((text) => (hasOwnEndings ? text.replace(/\r?\n/g, '\r\n') : text))];
  const { bytes, isClean } = await mergeBytes(
    project,
    sides.map((text) => Buffer.from(text, 'latin1')),
    worktree.branch,
  );
  return { ...change, action: isClean ? 'merge' : 'mark', merged: bytes };
}

async function mergeBytes(
  { git }: Checkout,
  sides: Buffer[],
  label: string,
): Promise<{ bytes: Buffer; isClean: boolean }> {
  const folder = await mkdtemp(join(tmpdir(), 'companion-merge-'));
  try {
    const files = sides.map((_, index) => join(folder, String(index)));
    await Promise.all(files.map((file, index) => writeFile(file, sides[index] as Buffer)));
    const run = (...more: string[]): Promise<Buffer> =>
      git(['merge-file', '-p', ...more, '-L', 'my folder', '-L', 'before', '-L', label, ...files], {
        answers: range(1, 128),
      });
    const [bytes, oneSided] = await Promise.all([run(), run('--ours')]);
    return { bytes, isClean: bytes.equals(oneSided) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function plan(
  project: Checkout,
  worktree: StoredWorktree,
  changes: FileChange[],
  mine: Map<string, Version>,
): Promise<Step[]> {
  const removed = new Set(
    changes.filter(({ path, base, theirs }) => !theirs && isSame(mine.get(path), base)).map(({ path }) => path),
  );
  async function stepFor(change: FileChange): Promise<Step> {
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
  const steps: Step[] = [];
  for (const change of changes) steps.push(await stepFor(change));
  return steps;
}

async function remove({ repository: { top }, scope }: Checkout, { path }: Step): Promise<void> {
  await rm(join(top, path));
  const emptied = parentsOf(path).filter((parent) => scope === '.' || parent.length > scope.length);
  for (const parent of emptied.reverse()) await rmdir(join(top, parent)).catch(noop);
}

async function write(top: string, worktree: StoredWorktree, { path, base, theirs, merged }: Step): Promise<void> {
  const target = join(top, path);
  const temporary = join(dirname(target), `.worklyn-${randomUUID()}`);
  const present = await factsOf(target);
  await mkdir(dirname(target), { recursive: true });
  try {
    if (merged) await writeFile(temporary, merged, { flag: 'wx', mode: 0o600 });
    else await cp(join(worktree.top, path), temporary, { verbatimSymlinks: true });
    // The user's permissions stay, unless the errand changed whether the file is executable.
    if (present?.isFile() && isFile(theirs)) {
      const switched = theirs?.mode === '100755' ? present.mode | ((present.mode & 0o444) >> 2) : present.mode & ~0o111;
      await chmod(temporary, base?.mode === theirs?.mode ? present.mode : switched);
    }
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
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
      ...repositories.map((path): Step => ({ path, action: 'clash' })),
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
