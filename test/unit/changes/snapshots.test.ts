import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openInEditor } from '#electron/errands/changes/editor.ts';
import { MAX_FILE_BYTES, statusOf } from '#shared/ipc/changes.ts';
import { git, plantPrograms, repositoryWith, write } from './folders.ts';
import { changesRig, SCOPE } from './rig.ts';
import { treeOf } from './tree.ts';

const LONG = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join('');
const FILES = { 'a.txt': 'one\n', 'gone.txt': 'bye\n', 'old.txt': LONG, 'run.sh': 'true\n', 'sub/b.txt': 'two\n' };
const summary = ({ files }) => files.map((file) => `${statusOf(file)} ${file.path}`);

const PLACES = {
  'a plain folder'({ folder }) {
    write(folder, FILES);
    return folder;
  },
  'a repository': ({ folder }) => repositoryWith(folder, FILES),
  'a subfolder of one'({ folder }) {
    write(join(folder, 'part'), FILES);
    return join(repositoryWith(folder, { 'other.txt': 'x' }), 'part');
  },
  'an ignored subfolder'({ folder }) {
    write(join(folder, 'part'), FILES);
    return join(repositoryWith(folder, { '.gitignore': 'part\n' }), 'part');
  },
  'a linked worktree'({ folder, home }) {
    git(repositoryWith(folder, FILES), 'worktree', 'add', '-b', 'side', join(home, 'side'));
    return join(home, 'side');
  },
  'a folder with a nested repository'({ folder }) {
    repositoryWith(join(folder, 'sub'), { 'b.txt': 'two\n' });
    return repositoryWith(folder, FILES);
  },
  'a SHA-256 repository'({ folder }) {
    git(folder, 'init', '--object-format=sha256');
    return repositoryWith(folder, FILES);
  },
};

test.each(Object.keys(PLACES))('sees and undoes a turn in %s, and a snapshot changes nothing', async (kind) => {
  const rig = changesRig();
  const folder = PLACES[kind](rig);
  write(folder, { 'a.txt': 'one\nuncommitted\n', 'untracked.txt': 'mine\n' });
  const before = treeOf(rig.home, { withGit: true });
  expect(await rig.turn(() => {}, folder)).toMatchObject({ list: '', files: [], problems: [], canUndo: false });
  expect(treeOf(rig.home, { withGit: true })).toEqual(before);

  const turn = await rig.turn(() => {
    write(folder, { 'a.txt': 'ONE\n', 'sub/b.txt': 'two\nthree\n', 'new/deep/c.bin': Buffer.from([0, 1]) });
    for (const name of ['gone.txt', 'untracked.txt']) rmSync(join(folder, name));
    renameSync(join(folder, 'old.txt'), join(folder, 'moved.txt'));
    chmodSync(join(folder, 'run.sh'), 0o700);
    mkdirSync(join(folder, 'empty'));
  }, folder);
  expect(turn.list.split('\n')).toEqual([
    'Changed 8 files (+2 -4):',
    '- a.txt (changed, +1 -2)',
    '- empty/ (added)',
    '- gone.txt (deleted, +0 -1)',
    '- old.txt -> moved.txt (renamed, +0 -0)',
    '- new/deep/c.bin (added)',
    '- run.sh (changed)',
    '- sub/b.txt (changed, +1 -0)',
    '- untracked.txt (deleted, +0 -1)',
  ]);
  await rig.undo();
  expect(treeOf(rig.home, { withGit: true })).toEqual(before);
});

test.each([2, 4])(
  'borrows from an index of version %i only exact bytes, which outlive the repository',
  async (version) => {
    const rig = changesRig();
    const { folder } = rig;
    git(folder, 'init', '-b', 'main');
    git(folder, 'config', 'filter.shout.clean', 'tr a-z A-Z');
    const big = randomBytes(300_000);
    const attributes = '*.txt text=auto\n*.loud filter=shout\n';
    write(folder, { '.gitattributes': attributes, 'crlf.txt': 'a\r\nb\r\n', 'x.loud': 'quiet', 'deep/big.bin': big });
    git(folder, 'status');
    repositoryWith(folder, {});
    git(folder, 'update-index', `--index-version=${version}`);
    const before = treeOf(folder);
    await rig.turn(() => {});
    expect(rig.changes.space.usedBytes()).toBeLessThan(big.length / 10);

    const turn = await rig.turn(() => {
      for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    });
    expect(turn.uncovered).toEqual([{ path: '.git', reason: 'repository', isTouched: true }]);
    await rig.undo();
    expect(treeOf(folder)).toEqual(before);
  },
);

test('runs no hook, filter or fsmonitor that an agent planted', async () => {
  const rig = changesRig();
  const [folder, marker] = [repositoryWith(rig.folder, FILES), join(rig.root, 'marker')];
  const nested = repositoryWith(join(folder, 'nested'), FILES);
  plantPrograms(nested, marker);
  await rig.turn(() => {
    git(folder, 'switch', '-c', 'other');
    write(folder, { 'a.txt': 'changed\n', 'old.txt': `first\n${LONG}`, 'nested/a.txt': 'changed\n' });
    git(folder, 'commit', '-am', 'Second');
    plantPrograms(folder, marker);
  });
  rig.changes.space.dropCache(folder);
  await rig.turn(() => write(folder, { 'a.txt': 'again\n' }));
  write(folder, { 'old.txt': `first\n${LONG}last\n` });
  expect((await rig.view()).files).toHaveLength(4);
  const { id, merged, failed } = await rig.undo();
  expect({ merged, failed }).toEqual({ merged: ['old.txt'], failed: [] });
  await rig.undo({ id });
  expect(existsSync(marker)).toBe(false);
  git(folder, 'status');
  expect(existsSync(marker)).toBe(true);
});

test('names what it cannot cover, and an undo leaves that alone whatever the ignore rules become', async () => {
  const rig = changesRig();
  const folder = repositoryWith(rig.folder, { '.gitignore': '.env\nbuild/\n', 'a.txt': 'one\n' });
  write(rig.home, { '.config/git/ignore': '*.swp\n' });
  write(folder, { '.env': 'KEY=1', 'build/out': 'x', 'a.swp': '', 'huge.bin': '', 'notes.txt': 'mine\n' });
  truncateSync(join(folder, 'huge.bin'), MAX_FILE_BYTES + 1);
  const turn = await rig.turn(() => {
    write(folder, {
      '.gitignore': 'notes.txt\nhidden.txt\n',
      '.env': 'KEY=22',
      'notes.txt': 'yours\n',
      'hidden.txt': '',
    });
    truncateSync(join(folder, 'huge.bin'), 1);
  });
  expect(summary(turn)).toEqual(['changed .gitignore', 'changed notes.txt']);
  expect(turn.uncovered.map(Object.values)).toEqual([
    ['.env', 'ignored', true],
    ['hidden.txt', 'ignored', true],
    ['huge.bin', 'large', true],
    ['a.swp', 'ignored', false],
    ['build', 'ignored', false],
  ]);
  await rig.undo();
  expect(treeOf(folder)).toMatchObject({ '.env': expect.stringContaining('KEY=22'), 'build/out': expect.any(String) });
  expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('mine\n');
});

test('a sandbox’s placeholders are no changes, whether they come or go', async () => {
  const rig = changesRig();
  const names = ['.bashrc', '.mcp.json', '.claude/settings.json', '.codex', '.aws'];
  const came = await rig.turn(() => {
    write(rig.folder, Object.fromEntries(names.map((name) => [name, ''])));
    for (const name of ['.claude/.cc-writes', '.git']) mkdirSync(join(rig.folder, name));
  });
  const went = await rig.turn(() => {
    for (const name of readdirSync(rig.folder)) rmSync(join(rig.folder, name), { recursive: true });
  });
  for (const turn of [came, went]) expect(turn).toMatchObject({ list: '', files: [], uncovered: [] });
  const real = await rig.turn(() => write(rig.folder, { '.claude/settings.json': '{}' }));
  expect(summary(real)).toEqual(['added .claude/settings.json']);
});

test.each([
  ['Git is not installed', { env: { PATH: '/nowhere' } }],
  ['The disk is nearly full', { reservedBytes: Number.MAX_SAFE_INTEGER }],
])('says why there is no snapshot: %s', async (cause, options) => {
  const rig = changesRig(options);
  const turn = await rig.turn(() => write(rig.folder, FILES));
  expect(turn).toMatchObject({
    list: '',
    canUndo: false,
    isRunning: false,
    problems: [expect.stringContaining(cause)],
  });
});

test('the oldest snapshots make room, but never the only copy of undone work', async () => {
  const allowedBytes = 400_000;
  const rig = changesRig({ allowedBytes });
  const add = (name) => rig.turn(() => write(rig.folder, { [name]: randomBytes(90_000) }));
  const first = await add('first');
  const undone = treeOf(rig.folder);
  const undo = await rig.undo();
  let last;
  for (const name of ['a', 'b', 'c', 'd']) {
    last = await add(name);
    rmSync(join(rig.folder, name));
  }
  expect(rig.changes.space.usedBytes()).toBeLessThanOrEqual(allowedBytes);
  expect(await rig.view(first.id)).toMatchObject({ canUndo: false, problems: [expect.stringContaining('make room')] });
  expect(await rig.view(last.id)).toMatchObject({ canUndo: true, problems: [] });
  await rig.undo({ id: undo.id });
  expect(treeOf(rig.folder)).toEqual(undone);
});

test('erasing leaves nothing of the folder in the profile', async () => {
  const rig = changesRig();
  repositoryWith(rig.folder, { 'private-name.txt': 'one\n' });
  await rig.turn(() => write(rig.folder, { 'private-name.txt': 'two\n' }));
  await rig.undo();
  await rig.changes.forgetAllBut(SCOPE.workspaceId, [], { withCaches: true });
  expect(await rig.view()).toBeUndefined();
  expect(JSON.stringify(treeOf(rig.profile))).not.toMatch(/private-name|\.pack|objects\/\w\w\//);
});

test('a file opens in a text editor, and is never run', async () => {
  const { root, folder } = changesRig();
  const script = (line) => `#!/bin/sh\n${line} > '${root}/ran'\n`;
  write(root, { 'bin/code': script('echo "editor $1"'), 'home/work/code': script('echo planted') });
  write(folder, { '-x.sh': script('echo script'), 'a.code-workspace': '{}' });
  for (const path of ['bin/code', 'home/work/code', 'home/work/-x.sh']) chmodSync(join(root, path), 0o755);
  symlinkSync(join(root, 'bin'), join(folder, 'link'));
  const revealed = [];
  const open = (path, PATH = `${folder}:${root}/bin`) =>
    openInEditor({ folder, path, env: { PATH } }, (file) => revealed.push(file));

  await open('-x.sh');
  await expect.poll(() => readFileSync(join(root, 'ran'), 'utf8')).toBe(`editor ${folder}/-x.sh\n`);
  for (const path of ['../work/code', 'link/code']) expect(await open(path)).toMatchObject({ ok: false });
  await Promise.all([open('a.code-workspace'), open('link'), open('-x.sh', '')]);
  expect(revealed.sort()).toEqual(['-x.sh', 'a.code-workspace', 'link'].map((name) => join(folder, name)));
});
