import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isEqual } from 'es-toolkit';
import { type AllowedFolder, conversationOf } from '#shared/ipc/errands.ts';
import { failure, messageOf, type Result, success } from '#shared/result.ts';
import { findRepository } from '../../agents/confinement/repository.ts';
import type { AgentSetup } from '../../agents/turn.ts';
import { realPathOf } from '../../storage/paths.ts';
import { planWorktree, type StoredWorktree } from '../changes/worktrees/store.ts';
import type { FolderPolicy } from '../folders/policy.ts';
import { askingFor, setupFor } from './agent-setup.ts';
import type { RunContext } from './context.ts';
import type { Journal } from './journal.ts';
import type { StoredRun } from './stored-run.ts';

// A run has two paths. Its project decides the level, the trust and the folder's options.
// Its working folder, which is the project or the same place in a worktree, keys the queue and the agent's session.

const SET_UP_SKIPPED = 'The set-up command was not run: this system cannot confine it, and nobody allowed it.';

/** The top of the repository, if the folder can have worktrees. Making one writes to the repository. */
export function topForWorktrees({ home, profile }: FolderPolicy, { path, access }: AllowedFolder): Result<string> {
  if (access === 'readOnly') return failure('forbidden', `${path} is read only for errands, so it gets no worktree.`);
  const top = findRepository(path, [home, profile])?.top;
  return top ? success(top) : failure('invalid', `${path} is not in a git repository, so it cannot have a worktree.`);
}

/** The other runs of the conversation that were sent to the same folder, newest first. */
export function fellowsOf(journal: Journal, run: StoredRun): ReturnType<Journal['list']> {
  if (run.thread === undefined) return [];
  return journal.list(conversationOf(run)).filter(({ id, folder }) => id !== run.id && folder === run.folder);
}

/** The worktree that the run is to work in, if any. A reply stays where its conversation is. */
export function chooseWorktree(
  { journal, worktrees, workspaceId }: RunContext,
  id: string,
  policy: FolderPolicy,
  project: AllowedFolder,
): Result<StoredWorktree | undefined> {
  const run = journal.get(id) as StoredRun;
  const conversation = conversationOf(run);
  const existing = worktrees
    .getState()
    .worktrees.find(
      (each) => each.workspaceId === workspaceId && each.conversation === conversation && each.project === project.path,
    );
  if (existing) return success(existing);
  const earlier = fellowsOf(journal, run).find(({ access, inWorktree }) => access || inWorktree !== undefined);
  const chosen = run.inWorktree ?? (earlier && Boolean(earlier.inWorktree));
  if (!(chosen ?? worktrees.optionsOf(project.path).isDefault)) return success(undefined);
  const top = topForWorktrees(policy, project);
  if (!top.ok) return chosen ? top : success(undefined);
  const places = { project: project.path, projectTop: top.value };
  return success(planWorktree(policy.worktrees, { workspaceId, conversation, title: run.title }, places));
}

/** The folder's hooks and servers were turned on as the user saw them, and an agent may have committed others. */
async function setupIn(
  { agents, settings }: RunContext,
  agent: string,
  project: AllowedFolder,
  folder: string,
): Promise<AgentSetup> {
  const setup = { ...setupFor(settings.getState(), agent, project), folder };
  if (!setup.runsExtensions) return setup;
  const listIn = async (path: string): Promise<string[][]> =>
    (await agents.listExtensions(path)).map(({ kind, name, runs }) => [kind, name, runs.replaceAll(path, '')]);
  const [allowed, found] = await Promise.all([listIn(project.path), listIn(folder)]);
  return { ...setup, runsExtensions: found.every((each) => allowed.some((other) => isEqual(each, other))) };
}

async function make({ worktrees, agents }: RunContext, planned: StoredWorktree): Promise<StoredWorktree> {
  const stored = worktrees.get(planned.id);
  const isThere = existsSync(planned.top);
  // A folder that should not be there may hold work, so it is never cleared.
  if (isThere && (!stored || stored.state === 'discarded')) {
    if (!existsSync(join(planned.top, '.git'))) throw new Error(`The folder ${planned.top} is in the way.`);
    return worktrees.save({ ...(stored ?? planned), state: 'ready' });
  }
  if (isThere && (stored?.state === 'made' || stored?.state === 'ready')) return stored;

  const worktree = worktrees.save({ ...(stored ?? planned), state: 'making' });
  const [{ makeWorktree }, user] = await Promise.all([import('../changes/worktrees/make.ts'), agents.user()]);
  try {
    const base = await makeWorktree(worktree, worktrees.optionsOf(worktree.project).copied, user);
    return worktrees.save({
      ...worktree,
      base,
      applied: base === worktree.base ? worktree.applied : undefined,
      state: 'made',
    });
  } catch (thrown) {
    if (stored) worktrees.save({ ...stored, state: 'discarded' });
    else worktrees.forget(worktree.id);
    throw thrown;
  }
}

async function prepareWorktree(
  context: RunContext,
  run: StoredRun,
  project: AllowedFolder,
  planned: StoredWorktree,
  signal: AbortSignal,
): Promise<Result<AgentSetup>> {
  const { journal, worktrees, agents } = context;
  const worktree = await make(context, planned);
  const { folder, branch } = worktree;
  if ((await realPathOf(folder)) !== folder) return failure('forbidden', `${folder} has been replaced by a link.`);
  journal.update(run.id, { realFolder: folder, project: project.path, branch }, 'light');
  const setup = await setupIn(context, run.agent, project, folder);
  if (worktree.state === 'ready') return success(setup);

  const command = worktrees.optionsOf(project.path).setUpCommand;
  const turn = { ...setup, ...askingFor(context, run), command, title: 'Set up the worktree', signal };
  const ran = command ? await agents.runCommand(turn) : success();
  if (!ran.ok && ran.code !== 'denied') return failure('setUp', `The folder's set-up command failed. ${ran.error}`);
  if (!ran.ok) journal.events.append(run.id, { type: 'notice', level: 'warning', text: SET_UP_SKIPPED });
  // Once the agent has worked here, a set-up that runs late could undo its work.
  worktrees.save({ ...worktree, state: 'ready' });
  return success(setup);
}

/** Gets the working folder ready, and says how the agent is to be started there. */
export async function prepareFolder(
  context: RunContext,
  run: StoredRun,
  { project, worktree }: { project: AllowedFolder; worktree?: StoredWorktree },
  signal: AbortSignal,
): Promise<Result<AgentSetup>> {
  if (!worktree) return success(setupFor(context.settings.getState(), run.agent, project));
  return prepareWorktree(context, run, project, worktree, signal).catch((thrown) =>
    failure('worktree', `No worktree could be made. ${messageOf(thrown)}`),
  );
}
