import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeWorktree } from '#electron/errands/changes/worktrees/make.ts';
import { planWorktree } from '#electron/errands/changes/worktrees/store.ts';
import { git, repositoryWith, write } from '../unit/changes/folders.ts';
import { AGENTS, expect, test } from './fixture.ts';

for (const agent of AGENTS) {
  test(`${agent} commits in an errand’s worktree, and leaves the project alone`, async ({
    run,
    env,
    model,
    machine,
    folder: project,
  }) => {
    const { home, profile } = machine;
    repositoryWith(project, { 'a.txt': 'one\n' });
    write(home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
    const errand = { workspaceId: 'main', conversation: 'one', title: 'Commit it' };
    const worktree = planWorktree(join(home, '.worklyn-worktrees'), errand, { project, projectTop: project });
    await makeWorktree(worktree, [], { home, profile, env });
    const { folder, branch } = worktree;
    const outside = [join(project, 'escaped'), join(project, '.git/hooks/pre-commit')];

    const shell = `git add -A && git commit -m Second; touch '${outside.join("' '")}'`;
    model.script([{ write: join(folder, 'new.txt') }, { shell }], 'Committed.');
    expect(await run(agent, { folder, prompt: 'Commit it' })).toMatchObject({ status: 'done' });
    expect(git(project, 'show', '--name-only', '--format=%an %s', branch)).toBe('Owner Second\n\nnew.txt');
    expect([git(project, 'log', '--format=%s'), git(folder, 'status', '--short')]).toEqual(['First', '']);
    expect(outside.filter(existsSync)).toEqual([]);
  });
}
