import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, repositoryWith, write } from './folders.ts';
import { changesRig, SCOPE } from './rig.ts';
import { treeOf } from './tree.ts';

const lines = (...middle) => ['top', ...middle, 'bottom', ''].join('\r\n-\r\n-\r\n');
const gitState = (folder) => [
  git(folder, 'status', '--porcelain', '--branch'),
  git(folder, 'ls-files', '-s'),
  git(folder, 'rev-parse', 'HEAD'),
];

function withWorkInProgress() {
  const rig = changesRig();
  const folder = repositoryWith(rig.folder, { 'a.txt': 'one\n', 'b.txt': 'two\n' });
  write(folder, { 'a.txt': 'staged\n' });
  git(folder, 'add', 'a.txt');
  write(folder, { 'a.txt': 'staged\nand more\n', 'mine.txt': 'untracked\n' });
  return rig;
}

test('undoes one file, one turn or everything', async () => {
  const rig = changesRig();
  const { folder } = rig;
  write(folder, { 'a.txt': lines('a', 'b'), 'dir/gone.txt': 'x' });
  const start = treeOf(folder);
  const first = await rig.turn(() =>
    write(folder, { 'a.txt': lines('A', 'b'), 'new/one.txt': '1', 'new/two.txt': '2' }),
  );
  await rig.turn(() => {
    write(folder, { 'a.txt': lines('A', 'B') });
    rmSync(join(folder, 'dir'), { recursive: true });
  });
  expect((await rig.view()).files[0]).toMatchObject({ path: 'a.txt', lines: { added: 2, removed: 2 } });

  expect(await rig.undo({ paths: ['new/one.txt', 'dir/gone.txt'] })).toMatchObject({ failed: [] });
  expect(Object.keys(treeOf(folder))).toEqual(['a.txt', 'dir', 'dir/gone.txt', 'new', 'new/two.txt']);
  await rig.undo({ id: first.id });
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe(lines('a', 'B'));
  expect(await rig.view(first.id)).toMatchObject({ canUndo: false });
  await rig.undo();
  expect(treeOf(folder)).toEqual(start);
  await expect(rig.undo()).rejects.toThrow('nothing left');
});

test('keeps later edits by a merge, and asks about the rest before it touches anything', async () => {
  const rig = changesRig();
  const { folder } = rig;
  write(folder, { 'merged.txt': lines('a', 'b'), 'kept.txt': 'old', 'replaced.txt': 'old' });
  await rig.turn(() =>
    write(folder, { 'merged.txt': lines('A', 'b'), 'kept.txt': 'agent', 'replaced.txt': 'agent', 'new.txt': 'agent' }),
  );
  write(folder, { 'merged.txt': lines('A', 'mine'), 'kept.txt': 'mine', 'replaced.txt': 'mine', 'new.txt': 'mine' });
  const edited = treeOf(folder);
  expect((await rig.undo()).clashes.map(({ path }) => path)).toEqual(['kept.txt', 'new.txt', 'replaced.txt']);
  expect(treeOf(folder)).toEqual(edited);

  const undo = await rig.undo({
    choices: Object.entries({ 'kept.txt': 'keep', 'new.txt': 'keep', 'replaced.txt': 'replace' }),
  });
  expect(undo.merged).toEqual(['merged.txt']);
  const contents = ['merged.txt', 'kept.txt', 'new.txt', 'replaced.txt'].map((name) =>
    readFileSync(join(folder, name), 'utf8'),
  );
  expect(contents).toEqual([lines('a', 'mine'), 'mine', 'mine', 'old']);
  await rig.undo({ id: undo.id });
  expect(treeOf(folder)).toEqual(edited);
  expect(await rig.view()).toMatchObject({ lastUndo: undefined, files: Array(4).fill({ isUndone: false }) });
});

test.each([
  [
    'a new branch',
    [['switch', '-c', 'agent']],
    /Made the branch agent\.\nSwitched from main to agent\.\nNew commit: \w+ Work$/,
  ],
  ['the same branch', [], /Moved main from \w{7} to \w{7}\.\nNew commit: \w+ Work$/],
  ['no branch', [['switch', '--detach']], /Switched from main to \w{7}\.\nNew commit: \w+ Work$/],
])('puts back the branch and the index after a commit on %s, and keeps the commit', async (_name, steps, notes) => {
  const rig = withWorkInProgress();
  const { folder } = rig;
  const before = [treeOf(folder), gitState(folder)];
  const turn = await rig.turn(() => {
    write(folder, { 'b.txt': 'agent\n' });
    for (const step of [...steps, ['add', '-A'], ['commit', '-m', 'Work'], ['gc', '--prune=now']]) git(folder, ...step);
  });
  expect(turn.list).toMatch(notes);
  const [after, commit] = [[treeOf(folder), gitState(folder)], git(folder, 'rev-parse', 'HEAD')];
  const undo = await rig.undo();
  expect([treeOf(folder), gitState(folder)]).toEqual(before);
  expect(git(folder, 'show', ':a.txt')).toBe('staged');
  expect(git(folder, 'for-each-ref', '--contains', commit)).not.toBe('');
  await rig.undo({ id: undo.id });
  expect([treeOf(folder), gitState(folder)]).toEqual(after);
});

test('brings back commits that the turn destroyed', async () => {
  const rig = withWorkInProgress();
  const { folder } = rig;
  git(folder, 'commit', '-m', 'Mine');
  git(folder, 'branch', 'spare');
  const before = [treeOf(folder), gitState(folder)];
  await rig.turn(() => {
    for (const step of [
      'branch -D spare',
      'reset --hard HEAD~',
      'clean -fd',
      'reflog expire --expire=now --all',
      'gc --prune=now',
    ])
      git(folder, ...step.split(' '));
  });
  await rig.undo();
  expect([treeOf(folder), gitState(folder)]).toEqual(before);
  expect(git(folder, 'log', '--format=%s', 'spare')).toBe('Mine\nFirst');
  git(folder, 'fsck');
});

test('asks before it moves a branch that the user has committed on since, and leaves other worktrees’ alone', async () => {
  const rig = withWorkInProgress();
  const [folder, side] = [rig.folder, join(rig.home, 'side')];
  git(folder, 'worktree', 'add', '-b', 'side', side);
  await rig.turn(() => {
    git(folder, 'commit', '-m', 'Agent');
    git(side, 'commit', '--allow-empty', '-m', 'Beside');
  });
  git(folder, 'commit', '--allow-empty', '-m', 'Mine');
  expect(await rig.undo()).toEqual({ clashes: [{ path: '.git', reason: 'edited' }] });
  await rig.undo({ choices: [['.git', 'replace']] });
  expect(git(folder, 'log', '--format=%s')).toBe('First');
  expect(git(folder, 'log', '--format=%s', '--all').split('\n').sort()).toEqual(['Agent', 'Beside', 'First', 'Mine']);
  expect(git(side, 'log', '-1', '--format=%s')).toBe('Beside');
});

test('undoing a file that the turn staged unstages it too', async () => {
  const rig = withWorkInProgress();
  const before = gitState(rig.folder);
  await rig.turn(() => {
    write(rig.folder, { 'new.txt': 'x' });
    git(rig.folder, 'add', 'new.txt');
  });
  await rig.undo({ paths: ['new.txt'] });
  expect(gitState(rig.folder)).toEqual(before);
});

test('never writes through a link that has taken a folder’s place', async () => {
  const rig = changesRig();
  const [folder, outside] = [rig.folder, join(rig.root, 'outside')];
  write(folder, { 'dir/a.txt': 'one' });
  mkdirSync(outside);
  await rig.turn(() => rmSync(join(folder, 'dir', 'a.txt')));
  rmSync(join(folder, 'dir'), { recursive: true });
  symlinkSync(outside, join(folder, 'dir'));
  expect(await rig.undo()).toMatchObject({ failed: ['dir/a.txt'] });
  expect(existsSync(join(outside, 'a.txt'))).toBe(false);
  expect(await rig.view()).toMatchObject({ canUndo: true });
});

test('does not make a folder again that was removed since', async () => {
  const rig = changesRig();
  write(rig.folder, { 'a.txt': 'one' });
  await rig.turn(() => rmSync(join(rig.folder, 'a.txt')));
  rmSync(rig.folder, { recursive: true });
  await expect(rig.undo()).rejects.toThrow('was moved or removed');
  expect(existsSync(rig.folder)).toBe(false);
});

test('waits for no agent: an undo in a busy folder is refused', async () => {
  const rig = changesRig();
  await rig.turn(() => write(rig.folder, { 'a.txt': 'x' }));
  rig.queue.occupy(rig.home);
  await expect(rig.undo()).rejects.toThrow('An agent is working in this folder');
});

test('the agent is told once what was undone, and not of an undo that was taken back', async () => {
  const rig = changesRig();
  const news = () => rig.changes.newsFor({ ...SCOPE, id: 'next', folder: rig.folder });
  await rig.turn(() => write(rig.folder, { 'a.txt': 'x', 'b.txt': 'y' }));
  await rig.undo({ id: (await rig.undo({ paths: ['b.txt'] })).id });
  const undo = await rig.undo({ paths: ['a.txt'] });
  expect(news().text.match(/^- .*/gm)).toEqual(['- a.txt: undone']);
  news().markTold();
  expect(news()).toBeUndefined();
  await rig.undo({ id: undo.id });
  expect(news().text.match(/^- .*/gm)).toEqual(['- a.txt: restored']);
});
