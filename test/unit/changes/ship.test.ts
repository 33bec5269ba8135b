import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCheckout } from '#electron/errands/changes/checkout.ts';
import { commit, planCommit, suggestMessage } from '#electron/errands/changes/ship/commit.ts';
import { openPullRequest, planPush, push } from '#electron/errands/changes/ship/push.ts';
import { unwrap } from '../../support/errand-rig.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { git, plantPrograms, repositoryWith, write } from './folders.ts';

function begin(kind = 'clone') {
  const root = scratchFolder();
  const [home, bin, remote, marker] = ['home', 'bin', 'remote.git', 'marker'].map((name) => join(root, name));
  const clone = repositoryWith(join(root, 'clone'), { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
  write(home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  mkdirSync(bin);
  git(root, 'init', '--bare', remote);
  git(clone, 'remote', 'add', 'origin', remote);
  if (kind === 'worktree') git(clone, 'worktree', 'add', '-b', 'side', join(root, kind));
  const folder = join(root, kind);
  const user = {
    home,
    profile: join(root, 'profile'),
    env: { HOME: home, PATH: `${bin}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: '1' },
  };
  const open = () => openCheckout(folder, user);
  const plan = async (paths = []) => unwrap(await planCommit(await open(), { title: 'Fix it', paths }));
  return {
    ...{ root, bin, clone, folder, remote, marker, open, plan },
    script: (path, text) => writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 }),
    commitAsShown: async (paths, more = {}) =>
      commit(await open(), { paths, message: '# Fix it', runsHooks: true, digest: (await plan()).digest, ...more }),
    async pushAsShown(more = {}) {
      const { digest } = unwrap(await planPush(await open()));
      return push(await open(), { digest, runsHooks: true, ...more }, () => false);
    },
  };
}

test.each(['clone', 'worktree'])(
  'commits the chosen files of a %s, and leaves other staged work as it was',
  async (kind) => {
    const { clone, folder, plan, commitAsShown } = begin(kind);
    write(folder, { 'b.txt': 'staged\n' });
    git(folder, 'add', 'b.txt');
    write(folder, {
      'a.txt': 'new\n',
      'b.txt': 'staged, then more\n',
      '*.txt': 'odd',
      'other.txt': 'x',
      excluded: 'x',
    });
    write(clone, { '.git/info/exclude': 'excluded\n' });
    rmSync(join(folder, 'c.txt'));

    const { files, programs } = await plan(['a.txt']);
    expect(programs).toEqual([]);
    expect(files.map(({ path, status, isErrands }) => `${status} ${path} ${isErrands}`)).toEqual([
      ...[
        'added *.txt false',
        'changed a.txt true',
        'changed b.txt false',
        'deleted c.txt false',
        'added other.txt false',
      ],
    ]);
    const id = unwrap(await commitAsShown(['a.txt', '*.txt', 'c.txt']));
    expect(git(folder, 'show', '--name-status', '--format=%h %an %s')).toBe(
      `${id} Owner # Fix it\n\nA\t*.txt\nM\ta.txt\nD\tc.txt`,
    );
    expect(git(folder, 'status', '--short')).toBe('MM b.txt\n?? other.txt');
    expect(git(folder, 'show', ':b.txt')).toBe('staged');
  },
);

test('makes the first commit of a repository', async () => {
  const { folder, commitAsShown } = begin();
  rmSync(join(folder, '.git'), { recursive: true });
  git(folder, 'init');
  unwrap(await commitAsShown(['a.txt']));
  expect(git(folder, 'status', '--short')).toBe('?? b.txt\n?? c.txt');
});

test('refuses no message, no file, a file with no change, and a merge that is under way', async () => {
  const { folder, open, commitAsShown } = begin();
  write(folder, { 'a.txt': 'new\n' });
  expect(await commitAsShown(['a.txt'], { message: ' \n' })).toMatchObject({ code: 'invalid' });
  expect(await commitAsShown([])).toMatchObject({ code: 'invalid' });
  expect(await commitAsShown(['a.txt', '../home/.gitconfig'])).toMatchObject({ code: 'changed' });
  write(folder, { '.git/MERGE_HEAD': git(folder, 'rev-parse', 'HEAD') });
  expect(await planCommit(await open(), { title: '', paths: [] })).toMatchObject({ code: 'unfinished' });
  expect(git(folder, 'log', '--format=%s')).toBe('First');
});

test('a hook is listed, can refuse the commit without a trace, and can be skipped', async () => {
  const { folder, plan, script, commitAsShown } = begin();
  write(folder, { 'new.txt': 'x', '.husky/commit-msg': 'not executable' });
  git(folder, 'config', 'core.hooksPath', '.husky');
  script(join(folder, '.husky/pre-commit'), 'echo The lint failed; exit 1');
  const index = readFileSync(join(folder, '.git/index'));
  expect((await plan()).programs).toEqual([
    { kind: 'hook', name: 'pre-commit', detail: join(folder, '.husky/pre-commit') },
  ]);
  await expect(commitAsShown(['new.txt'])).rejects.toThrow('The lint failed');
  expect(readFileSync(join(folder, '.git/index'))).toEqual(index);
  unwrap(await commitAsShown(['new.txt'], { runsHooks: false }));
});

test.each(['clone', 'worktree'])('hooks, filters and an fsmonitor planted in a %s never run unasked', async (kind) => {
  const { clone, folder, marker, remote, open, plan, script, commitAsShown, pushAsShown } = begin(kind);
  const nested = repositoryWith(join(folder, 'nested'), { 'x.txt': 'x' });
  git(folder, 'add', 'nested');
  git(folder, 'commit', '-m', 'Nested');
  plantPrograms(nested, marker);
  write(nested, { 'x.txt': 'y' });
  write(folder, { 'a.txt': 'new\n', 'b.txt': 'new\n' });
  git(clone, 'config', 'core.fsmonitor', join(nested, '.git/planted'));
  unwrap(await commitAsShown(['b.txt']));
  const shown = { commit: await plan(), push: unwrap(await planPush(await open())) };
  expect(shown.commit.programs).toEqual([]);

  plantPrograms(clone, marker);
  write(folder, { '.gitattributes': '* filter=planted\n' });
  script(join(clone, '.git/hooks/pre-push'), `echo pre-push >> '${marker}'`);
  expect(await commitAsShown(['a.txt'], { digest: shown.commit.digest })).toMatchObject({ code: 'changed' });
  expect(await pushAsShown({ digest: shown.push.digest })).toMatchObject({ code: 'changed' });
  const names = ({ programs }) => programs.map(({ name }) => name);
  expect(names(await plan())).toEqual(
    expect.arrayContaining(['pre-commit', 'reference-transaction', 'filter.planted.clean']),
  );
  expect(names(unwrap(await planPush(await open())))).toEqual(expect.arrayContaining(['pre-push', 'origin']));
  unwrap(await pushAsShown({ runsHooks: false }));
  expect(git(remote, 'log', '--all', '--max-count=1', '--format=%s')).toBe('# Fix it');
  expect(existsSync(marker)).toBe(false);

  unwrap(await commitAsShown(['a.txt']));
  expect(readFileSync(marker, 'utf8')).toContain('pre-commit');
  expect(readFileSync(marker, 'utf8')).not.toContain('nested');
});

test('a setting that an included file brings is listed too, and a hook that was rewritten is asked about again', async () => {
  const { folder, plan, script, commitAsShown } = begin();
  write(folder, { shared: '[gpg]\nprogram = ./sign\n' });
  git(folder, 'config', 'include.path', '../shared');
  script(join(folder, '.git/hooks/pre-commit'), 'true');
  const { programs, digest } = await plan();
  expect(programs).toContainEqual({ kind: 'setting', name: 'gpg.program', detail: './sign' });
  script(join(folder, '.git/hooks/pre-commit'), 'false');
  expect(await commitAsShown(['shared'], { digest })).toMatchObject({ code: 'changed' });
});

test('pushes the branch, notes its upstream, and never forces', async () => {
  const { folder, remote, open, pushAsShown } = begin();
  expect(unwrap(await planPush(await open()))).toMatchObject({
    branch: 'main',
    addresses: [remote],
    commits: ['First'],
  });
  unwrap(await pushAsShown());
  expect(git(folder, 'rev-parse', 'main@{upstream}')).toBe(git(remote, 'rev-parse', 'main'));
  expect(unwrap(await planPush(await open())).commitCount).toBe(0);
  git(folder, 'commit', '--amend', '-m', 'Rewritten');
  await expect(pushAsShown()).rejects.toThrow('rejected');
  git(folder, 'remote', 'remove', 'origin');
  expect(await planPush(await open())).toMatchObject({ code: 'noRemote' });
});

test('a credential in the settings is not shown', async () => {
  const { folder, open } = begin();
  git(folder, 'remote', 'set-url', 'origin', 'https://me:hunter2@git.example.com/me/work.git');
  git(folder, 'config', 'http.extraHeader', 'X-Key: hunter2');
  const plan = unwrap(await planPush(await open()));
  expect(plan.addresses).toEqual(['https://git.example.com/me/work.git']);
  expect(JSON.stringify(plan)).not.toContain('hunter2');
});

test('asks gh for a pull request, from outside the repository', async () => {
  const { root, bin, folder, remote, open, script } = begin('worktree');
  script(join(bin, 'gh'), `{ pwd; printf '%s\\n' "$@"; cat; } > '${root}/asked'; echo https://git.example.com/pull/7`);
  git(folder, 'commit', '--allow-empty', '-m', '--Fix $(it)', '-m', 'Because.');
  const { pullRequest, digest } = unwrap(await planPush(await open()));
  expect(unwrap(await openPullRequest(await open(), { ...pullRequest, digest }))).toBe(
    'https://git.example.com/pull/7',
  );
  expect(readFileSync(join(root, 'asked'), 'utf8').split('\n')).toEqual([
    ...[bin, 'pr', 'create', `--repo=${remote}`, '--head=side', '--title=--Fix $(it)', '--body-file=-', 'Because.'],
  ]);
});

test('suggests a message from the errand', () => {
  expect(suggestMessage({ title: 'please fix the login.', answer: 'Done.', paths: [] })).toBe('Fix the login');
  const answer = 'The token was read before it was set.\n\nMore.';
  expect(suggestMessage({ title: 'Fix it', answer, paths: [] })).toBe(
    'Fix it\n\nThe token was read before it was set.',
  );
});
