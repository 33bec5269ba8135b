import { union } from 'es-toolkit';
import { runSchema } from '#shared/ipc/errands.ts';
import { failure, success } from '#shared/result.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import type { Platform } from '../services.ts';
import { changeSettings } from './computer-methods.ts';
import type { Computer } from './runs/context.ts';
import { failedWith, type StoredRun } from './runs/stored-run.ts';
import type { Station } from './station.ts';

const DECLINED = failedWith({ code: 'declined', error: 'The errand was declined on this computer.' });
const GONE = failure('notFound', 'That errand is no longer in the history.');

function findRun(stations: Map<string, Station>, id: string): { station: Station; run: StoredRun } | undefined {
  for (const station of stations.values()) {
    const run = station.journal.get(id);
    if (run) return { station, run };
  }
  return undefined;
}

export function serveRunMethods(
  { ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>,
  computer: Computer,
  stations: Map<string, Station>,
): void {
  ipc.handle('errands.start', async (start) => {
    const station = stations.get(start.workspaceId);
    if (!station) return failure('closed', 'This workspace takes no errands just now. See This computer for why.');
    const started = await station.start(start);
    return started.ok ? success(runSchema.parse(started.value)) : started;
  });
  ipc.handle('errands.list', ({ workspaceId }) => stations.get(workspaceId)?.journal.list() ?? []);
  ipc.handle('errands.get', ({ id }) => runSchema.optional().parse(findRun(stations, id)?.run));
  ipc.handle('errands.steps', ({ id }) => findRun(stations, id)?.station.recorders.stepsOf(id) ?? []);
  ipc.handle('errands.stop', ({ id }) => findRun(stations, id)?.station.stop(id) ?? GONE);
  ipc.handle('errands.decide', ({ id, allow }) => {
    const found = findRun(stations, id);
    if (found?.run.waitingFor !== 'approval') return;
    if (allow) found.station.journal.update(id, { approved: true });
    else found.station.runner.end(id, DECLINED);
  });
  ipc.handle('errands.markSeen', ({ ids }) => {
    for (const id of ids) {
      const found = findRun(stations, id);
      if (found && isOver(found.run.status) && !found.run.seen)
        found.station.journal.update(id, { seen: true }, 'light');
    }
  });
  ipc.handle('errands.trustFolderOf', ({ id }) => {
    const folder = findRun(stations, id)?.run.realFolder;
    return folder ? changeSettings(computer, { trusted: union(computer.settings.getState().trusted, [folder]) }) : GONE;
  });
  ipc.handle('errands.showFolderOf', ({ id }) => {
    const folder = findRun(stations, id)?.run.realFolder;
    if (folder) desktop.showInFileManager(folder);
  });
}
