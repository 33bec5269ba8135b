import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { makeWorktree } from '#electron/errands/changes/worktrees/make.ts';
import { planWorktree } from '#electron/errands/changes/worktrees/store.ts';
import { test } from '../support/app.ts';
import { git, write } from '../unit/changes/folders.ts';
import { median, report } from './report.ts';

const FILES = Number(process.env.WORKTREE_FILES ?? 50_000);
const ROUNDS = 5;

test('a worktree ready', async ({ machine }) => {
  const { home } = machine;
  const project = join(home, 'work');
  write(
    project,
    Object.fromEntries(range(FILES).map((n) => [`part${n % 500}/file${n}.txt`, `Line of file ${n}\n`.repeat(40)])),
  );
  for (const args of ['init -q', 'add -A', 'commit -q -m First', 'gc -q']) git(project, ...args.split(' '));

  const top = join(home, 'worktrees');
  const ways = {
    ours(conversation) {
      const errand = { workspaceId: 'main', conversation, title: 'Work' };
      return makeWorktree(planWorktree(top, errand, { project, projectTop: project }), [], machine);
    },
    peer: (name) => git(project, 'worktree', 'add', '-q', '-b', `peer-${name}`, join(top, name)),
  };
  const times = { ours: [], peer: [] };
  for (const round of range(ROUNDS)) {
    // They take turns at going first, each on a disk with nothing left to write.
    for (const way of round % 2 ? ['ours', 'peer'] : ['peer', 'ours']) {
      execFileSync('sync', ['-f', home]);
      const begun = performance.now();
      await ways[way](String(round));
      times[way].push(performance.now() - begun);
    }
  }
  rmSync(top, { recursive: true });
  const [ours, peer] = [median(times.ours), median(times.peer)];
  report(`A worktree of ${FILES} files, beside git worktree add`, [
    { measure: 'Ready for the agent', unit: 'ms', ours, peer, target: 'No slower', met: ours <= peer },
  ]);
});
