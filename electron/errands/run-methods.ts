import { attempt, union } from 'es-toolkit';
import { failure, success } from '#shared/result.ts';
import type { Platform } from '../services.ts';
import { changeSettings } from './computer-methods.ts';
import { folderForRun } from './folders/policy.ts';
import { setupFor } from './runs/agent-setup.ts';
import type { Computer } from './runs/context.ts';
import { failedWith } from './runs/phase.ts';
import { describeRun, type StoredRun } from './runs/stored-run.ts';
import type { WorkspaceErrands } from './workspace-errands.ts';

const DECLINED = failedWith({ code: 'declined', error: 'The errand was declined on this computer.' });
export const GONE = failure('notFound', 'That errand is no longer in the history.');

export function findRun(
  byWorkspace: Map<string, WorkspaceErrands>,
  id: string,
): { errands: WorkspaceErrands; run: StoredRun } | undefined {
  for (const errands of byWorkspace.values()) {
    const run = errands.journal.get(id);
    if (run) return { errands, run };
  }
  return undefined;
}

export function serveRunMethods(
  { ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>,
  computer: Computer,
  byWorkspace: Map<string, WorkspaceErrands>,
): void {
  ipc.handle('errands.start', async (start) => {
    const errands = byWorkspace.get(start.workspaceId);
    if (!errands) return failure('closed', 'This workspace takes no errands just now. See This computer for why.');
    const started = await errands.start(start);
    return started.ok ? success(describeRun(started.value)) : started;
  });
  ipc.handle('errands.list', ({ workspaceId }) => byWorkspace.get(workspaceId)?.journal.list() ?? []);
  ipc.handle('errands.get', ({ id }) => {
    const run = findRun(byWorkspace, id)?.run;
    return run && describeRun(run);
  });
  ipc.handle(
    'errands.events',
    ({ id, after }) => findRun(byWorkspace, id)?.errands.journal.events.read(id, after) ?? { events: [], position: 0 },
  );
  ipc.handle('errands.stop', ({ id }) => findRun(byWorkspace, id)?.errands.stop(id) ?? GONE);
  ipc.handle('errands.steer', async ({ id, text, files }) => {
    const journal = findRun(byWorkspace, id)?.errands.journal;
    if (!journal) return GONE;
    if (!(await computer.steering.get(id)?.({ text, files }))) return success(false);
    const [, attachments] = attempt(() => files && journal.attachments.add(id, files));
    journal.events.append(id, {
      type: 'user',
      text,
      at: Date.now(),
      attachments: attachments ?? undefined,
      duringTurn: 'steered',
    });
    return success(true);
  });
  ipc.handle(
    'errands.attachment',
    ({ id, attachment }) => findRun(byWorkspace, id)?.errands.journal.attachments.read(attachment)?.bytes,
  );
  ipc.handle('errands.answer', computer.questions.answer);
  ipc.handle('errands.watch', ({ conversation }) => computer.questions.setWatched(conversation));
  ipc.handle('errands.commands', async ({ agent, folder }) => {
    const allowed = await folderForRun(await computer.policy(), folder);
    if (!allowed.ok) return [];
    return (
      (await computer.agents.describe(setupFor(computer.settings.getState(), agent, allowed.value)))?.commands ?? []
    );
  });
  ipc.handle('errands.decide', ({ id, allow }) => {
    const found = findRun(byWorkspace, id);
    if (found?.run.phase.name !== 'held') return;
    found.errands.journal.advance(id, allow ? { type: 'allow' } : { type: 'end', ending: DECLINED });
  });
  ipc.handle('errands.markSeen', ({ ids }) => {
    for (const id of ids) {
      const found = findRun(byWorkspace, id);
      if (found?.run.endedAt && !found.run.seen) found.errands.journal.update(id, { seen: true }, 'light');
    }
  });
  ipc.handle('errands.trustFolderOf', ({ id }) => {
    const run = findRun(byWorkspace, id)?.run;
    const folder = run?.project ?? run?.realFolder;
    return folder ? changeSettings(computer, { trusted: union(computer.settings.getState().trusted, [folder]) }) : GONE;
  });
  ipc.handle('errands.showFolderOf', ({ id }) => {
    const folder = findRun(byWorkspace, id)?.run.realFolder;
    if (folder) desktop.showInFileManager(folder);
  });
}
