import { noop, upperFirst } from 'es-toolkit';
import type { Check } from '#shared/ipc/app.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { serveExport } from './export.ts';
import { serveFirstScreen } from './first-screen.ts';
import type { LostItems } from './lost-items.ts';
import { type AskReplica, connectWorkers } from './workers.ts';

export interface ReplicaServices {
  platform: Pick<Platform, 'ipc' | 'control' | 'log'>;
  workspaces: Workspaces;
  lost: Pick<LostItems, 'count' | 'noteLevel'>;
}

function checkOf({ state, atoms, problem, setAside }: ReplicaStatus): Check {
  const held = `${upperFirst(state)}, with ${atoms.toLocaleString('en')} ${atoms === 1 ? 'item' : 'items'}`;
  const malformed = setAside > 0 ? `, ${setAside} malformed ones set aside` : '';
  return {
    name: 'Offline copy',
    ok: state !== 'offline',
    detail: `${held}${malformed}${problem ? `. ${problem}` : ''}`,
    remedy: 'It catches up by itself once the server answers and the disk has room.',
  };
}

/** The replica runs in a worker of the page. This speaks for it in `--status`, `--export` and `--doctor`. */
export function startReplica({ platform, workspaces, lost }: ReplicaServices): AskReplica {
  const { ipc, control, log } = platform;
  const statuses = new Map<string | undefined, ReplicaStatus>();
  const askReplica = connectWorkers(ipc, workspaces);
  const shownId = (): string | undefined => workspaces.store.getState().shownId;

  workspaces.each(({ id, signal, onReconnect }) => {
    // A replica that is not on screen connects when it is next opened.
    onReconnect(() => askReplica(id, (replica) => replica.reconnect()).catch(noop));
    signal.addEventListener('abort', () => statuses.delete(id));
  });

  ipc.handle('replica.open', ({ workspaceId }) => {
    statuses.set(workspaceId, OPENING_STATUS);
    return { userId: workspaces.get(workspaceId).userId };
  });

  ipc.handle('replica.report', ({ workspaceId, status }) => {
    if (status.state === 'offline' && statuses.get(workspaceId)?.state !== 'offline') log.warn('replica offline');
    const wasLive = statuses.get(workspaceId)?.state === 'live';
    statuses.set(workspaceId, status);
    if (status.state === 'live' && !wasLive) lost.noteLevel(workspaceId);
  });

  control.addStatus(() => {
    const none: ReplicaStatus = { ...OPENING_STATUS, state: shownId() === undefined ? 'offline' : 'loading' };
    return { replica: statuses.get(shownId()) ?? none };
  });

  control.addChecks(() => {
    const status = statuses.get(shownId());
    return status ? [checkOf(status)] : [];
  });

  serveExport({ platform, workspaces, lost, askReplica, statusOf: (id) => statuses.get(id) ?? OPENING_STATUS });
  serveFirstScreen(ipc, workspaces);
  return askReplica;
}
