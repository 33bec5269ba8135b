import type { ConversationId } from '#shared/ipc/ship.ts';
import { failure, type Result, success } from '#shared/result.ts';
import { findRepository } from '../agents/confinement/repository.ts';
import type { Platform } from '../services.ts';
import { isFolder, realPathOf } from '../storage/paths.ts';
import type { Checkout } from './changes/checkout.ts';
import type { Work } from './changes/ship/commit.ts';
import { folderForRun } from './folders/policy.ts';
import { GONE } from './run-methods.ts';
import type { Computer } from './runs/context.ts';
import type { StoredRun } from './runs/stored-run.ts';
import type { WorkspaceErrands } from './workspace-errands.ts';
import { whileHolding } from './worktree-methods.ts';

export function serveShipMethods(
  { ipc }: Pick<Platform, 'ipc'>,
  computer: Computer,
  byWorkspace: Map<string, WorkspaceErrands>,
): void {
  const { agents } = computer;
  const [commits, pushes] = [() => import('./changes/ship/commit.ts'), () => import('./changes/ship/push.ts')];

  /** Newest first. */
  function runsOf({ workspaceId, conversation }: ConversationId): StoredRun[] {
    const journal = byWorkspace.get(workspaceId)?.journal;
    return journal?.list(conversation).flatMap(({ id }) => journal.get(id) ?? []) ?? [];
  }

  /** Where the conversation's agent last worked, if errands may still run there. */
  async function placeOf(id: ConversationId): Promise<Result<{ folder: string; top: string }>> {
    const { realFolder: folder, project = folder } = runsOf(id).find(({ realFolder }) => realFolder) ?? {};
    if (!folder || !project) return GONE;
    const policy = await computer.policy();
    const allowed = await folderForRun(policy, project);
    if (!allowed.ok) return allowed;
    const isThere = (await isFolder(folder)) && (await realPathOf(folder)) === folder;
    const top = isThere && findRepository(folder, [policy.home, policy.profile])?.top;
    return top ? success({ folder, top }) : failure('invalid', `There is no git repository at ${folder}.`);
  }

  /** No errand works in the repository meanwhile, so what was checked is what runs. */
  async function inCheckout<Value>(
    id: ConversationId,
    work: (checkout: Checkout) => Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    const [place, { openCheckout }, user] = await Promise.all([
      placeOf(id),
      import('./changes/checkout.ts'),
      agents.user(),
    ]);
    if (!place.ok) return place;
    return whileHolding(computer, [place.value.top], async () => work(await openCheckout(place.value.folder, user)));
  }

  async function workOf(id: ConversationId): Promise<Work> {
    const runs = runsOf(id);
    const files = (await computer.changes.view(id))?.files ?? [];
    const paths = files.flatMap(({ path, oldPath, isUndone }) => (isUndone ? [] : [path, oldPath ?? path]));
    return { title: runs.at(-1)?.title ?? '', answer: runs[0]?.answer, paths };
  }

  ipc.handle('ship.isRepository', async (id) => (await placeOf(id)).ok);
  ipc.handle('ship.planCommit', (id) =>
    inCheckout(id, async (checkout) => (await commits()).planCommit(checkout, await workOf(id))),
  );
  ipc.handle('ship.commit', (asked) =>
    inCheckout(asked, async (checkout) => (await commits()).commit(checkout, asked)),
  );
  ipc.handle('ship.planPush', (id) => inCheckout(id, async (checkout) => (await pushes()).planPush(checkout)));
  ipc.handle('ship.push', (asked) =>
    inCheckout(asked, async (checkout) => (await pushes()).push(checkout, asked, agents.queue.isTaken)),
  );
  ipc.handle('ship.openPullRequest', (asked) =>
    inCheckout(asked, async (checkout) => (await pushes()).openPullRequest(checkout, asked)),
  );
}
