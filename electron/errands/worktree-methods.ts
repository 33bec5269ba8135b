import { isAbsolute } from 'node:path';
import { uniq } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import { type Worktree, worktreeSchema } from '#shared/ipc/worktrees.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import { folderForRun } from './folders/policy.ts';
import { findRun } from './run-methods.ts';
import type { Computer } from './runs/context.ts';
import { fellowsOf, topForWorktrees } from './runs/working-folder.ts';
import type { WorkspaceErrands } from './workspace-errands.ts';

const NO_WORKTREE = failure('notFound', 'That worktree is no longer there.');

/** Keeps errands out of `folders` while `work` runs, and turns what it throws into a failure. */
export async function whileHolding<Value>(
  { agents: { queue } }: Computer,
  folders: string[],
  work: () => Promise<Result<Value>>,
): Promise<Result<Value>> {
  const taken = folders.find(queue.isTaken);
  if (taken) return failure('busy', `An errand is at work in ${taken}. Wait for it, or stop it.`);
  const releases = folders.map(queue.occupy);
  try {
    return await work();
  } catch (thrown) {
    return failure('failed', messageOf(thrown));
  } finally {
    for (const release of releases) release();
  }
}

export function serveWorktreeMethods(
  { ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>,
  computer: Computer,
  byWorkspace: Map<string, WorkspaceErrands>,
): void {
  const { worktrees, agents } = computer;
  const list = (): Worktree[] =>
    worktrees.getState().worktrees.flatMap((each) => (each.state === 'discarded' ? [] : worktreeSchema.parse(each)));
  const shown = createStore(list);
  const shownOptions = createStore(() => worktrees.getState().folders);
  worktrees.subscribe(({ folders }) => {
    shown.setState(list(), true);
    shownOptions.setState(folders, true);
  });
  ipc.publish('worktrees', shown);
  ipc.publish('worktreeOptions', shownOptions);

  async function projectAt(typed: string): Promise<Result<string>> {
    const policy = await computer.policy();
    const project = await folderForRun(policy, typed);
    if (!project.ok) return project;
    const top = topForWorktrees(policy, project.value);
    return top.ok ? success(project.value.path) : top;
  }

  /** A conversation that has begun in the folder stays there, with its session and its changes. */
  async function findMovable(runId: string): Promise<WorkspaceErrands | undefined> {
    const project = await projectAt(findRun(byWorkspace, runId)?.run.folder ?? '');
    const found = findRun(byWorkspace, runId);
    if (!found || !project.ok || !agents.queue.isTaken(project.value)) return undefined;
    const { run, errands } = found;
    const isWaiting = run.phase.name === 'waiting' && run.phase.reason === 'turn' && !run.inWorktree;
    const hasBegun = fellowsOf(errands.journal, run).some(({ access, endedAt }) => access || !endedAt);
    return isWaiting && !hasBegun ? errands : undefined;
  }

  ipc.handle('worktrees.options', async ({ folder }) => {
    const project = await projectAt(folder);
    return project.ok ? worktrees.optionsOf(project.value) : undefined;
  });
  ipc.handle('worktrees.changeOptions', async ({ path, ...change }) => {
    const project = await projectAt(path);
    if (!project.ok) return project;
    const next = { ...worktrees.optionsOf(project.value), ...change };
    const copied = uniq(next.copied.map((pattern) => pattern.trim().replace(/^\.\/|\/+$/g, '')).filter(Boolean));
    const outside = copied.find((pattern) => isAbsolute(pattern) || /^~|(^|[/\\])\.\.($|[/\\])/.test(pattern));
    if (outside)
      return failure('invalid', `Name files from the folder down, such as config/local.json, and not ${outside}.`);
    worktrees.saveOptions({ ...next, copied, setUpCommand: next.setUpCommand.trim() });
    return success();
  });
  ipc.handle('worktrees.canMove', async ({ runId }) => Boolean(await findMovable(runId)));
  ipc.handle('worktrees.move', async ({ runId }) => {
    const errands = await findMovable(runId);
    return (
      errands?.journal.update(runId, { inWorktree: true }) ??
      failure('notNow', 'The errand no longer waits for its folder.')
    );
  });
  ipc.handle('worktrees.show', ({ id }) => {
    const folder = worktrees.get(id)?.folder;
    if (folder) desktop.showInFileManager(folder);
  });
  ipc.handle('worktrees.apply', async ({ id, despiteClashes }) => {
    const [{ applyWorktree }, user, policy] = await Promise.all([
      import('./changes/worktrees/apply.ts'),
      agents.user(),
      computer.policy(),
    ]);
    const project = await folderForRun(policy, worktrees.get(id)?.project ?? '');
    const worktree = worktrees.get(id);
    if (worktree?.state !== 'ready' && worktree?.state !== 'made') return NO_WORKTREE;
    if (!project.ok) return project;
    if (project.value.path !== worktree.project)
      return failure('forbidden', `${worktree.project} has been replaced by a link.`);
    if (project.value.access === 'readOnly')
      return failure('forbidden', `${worktree.project} is read only for errands.`);
    return whileHolding(computer, [worktree.top, worktree.project], async () => {
      const { tree, ...outcome } = await applyWorktree(worktree, despiteClashes, user);
      if (tree) worktrees.save({ ...worktree, applied: tree });
      return success(outcome);
    });
  });
  ipc.handle('worktrees.discard', async ({ id, keepsWork }) => {
    const [{ saveToBranch, removeWorktree }, user] = await Promise.all([
      import('./changes/worktrees/discard.ts'),
      agents.user(),
    ]);
    const worktree = worktrees.get(id);
    if (!worktree || worktree.state === 'discarded') return NO_WORKTREE;
    return whileHolding(computer, [worktree.top], async () => {
      // One may be waiting there for a reply.
      await agents.endIdle();
      const saved = keepsWork ? await saveToBranch(worktree, user) : success();
      if (!saved.ok) return saved;
      // What a kill leaves of it must not pass for work in which files were deleted.
      worktrees.save({ ...worktree, state: 'making' });
      const keptBranch = await removeWorktree(worktree, keepsWork, user);
      if (keptBranch) worktrees.save({ ...worktree, state: 'discarded' });
      else worktrees.forget(id);
      return success(keptBranch);
    });
  });
}
