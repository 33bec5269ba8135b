import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findRepository } from '#electron/agents/confinement/repository.ts';
import { openGit } from '#electron/errands/changes/git.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { ENV, git, plantPrograms, repositoryWith, write } from './folders.ts';

test.each(['clone', 'worktree'])(
  'works on the refs and index of a %s, and runs nothing that it sets up',
  async (kind) => {
    const root = scratchFolder();
    const clone = repositoryWith(join(root, 'clone'), { 'a.txt': 'one\n' });
    git(clone, 'worktree', 'add', '-b', 'side', join(root, 'worktree'));
    git(clone, 'pack-refs', '--all');
    const [folder, marker] = [join(root, kind), join(root, 'marker')];
    plantPrograms(clone, marker);
    write(folder, { 'a.txt': 'two\n', '.gitattributes': '* filter=planted diff=planted\n' });

    const safe = (openGit(join(root, 'profile'), folder, ENV) as any).value;
    const repository = findRepository(folder, []);
    expect(String(await safe(['diff'], { repository }))).toContain('+two');
    await safe(['add', 'a.txt'], { repository });
    await safe(['commit', '-m', 'Second'], { repository });
    expect(existsSync(marker)).toBe(false);

    expect(git(clone, 'log', '--format=%s', kind === 'clone' ? 'main' : 'side')).toBe('Second\nFirst');
    git(folder, 'status');
    expect(existsSync(marker)).toBe(true);
  },
);

test('says so when git is not installed', () => {
  const root = scratchFolder();
  expect(openGit(root, root, { PATH: join(root, 'empty') })).toMatchObject({ ok: false, code: 'noGit' });
});
