import { upperFirst } from 'es-toolkit';
import type { Check } from '#shared/ipc/app.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { createExporter } from './export.ts';

export interface ReplicaServices {
  platform: Pick<Platform, 'ipc' | 'control' | 'log'>;
  workspaces: Workspaces;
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

/** A token that this profile has not seen before names its workspace only when the server has answered. */
function untilConnected({ store }: Workspaces): Promise<void> {
  return new Promise((resolve, reject) => {
    const check = (): void => {
      const state = store.getState();
      const connecting = state.shownId === undefined ? state.connecting : undefined;
      if (connecting && !connecting.error) return;
      unsubscribe();
      if (connecting) reject(new Error(`There is nothing to export yet. ${connecting.error}`));
      else resolve();
    };
    const unsubscribe = store.subscribe(check);
    check();
  });
}

/** The replica runs in the page. This is its voice on the command line: `--status`, `--export` and `--doctor`. */
export function startReplica({ platform: { ipc, control, log }, workspaces }: ReplicaServices): void {
  const statuses = new Map<string | undefined, ReplicaStatus>();
  const exporter = createExporter(ipc);
  const shownId = (): string | undefined => workspaces.store.getState().shownId;

  workspaces.each(({ id, signal, onReconnect }) => {
    onReconnect(() => ipc.emit('replica.reconnect', { workspaceId: id }));
    signal.addEventListener('abort', () => statuses.delete(id));
  });
  workspaces.store.subscribe(() => exporter.keepOnly(shownId()));

  ipc.handle('replica.open', ({ workspaceId }) => {
    statuses.set(workspaceId, OPENING_STATUS);
    exporter.restart(workspaceId);
    return { userId: workspaces.get(workspaceId).userId };
  });

  ipc.handle('replica.report', ({ workspaceId, status }) => {
    if (status.state === 'offline' && statuses.get(workspaceId)?.state !== 'offline') log.warn('replica offline');
    statuses.set(workspaceId, status);
  });

  control.addStatus(() => {
    const none: ReplicaStatus = { ...OPENING_STATUS, state: shownId() === undefined ? 'offline' : 'loading' };
    return { replica: statuses.get(shownId()) ?? none };
  });

  control.addChecks(() => {
    const status = statuses.get(shownId());
    return status ? [checkOf(status)] : [];
  });

  control.onExport(async (file) => {
    await untilConnected(workspaces);
    const workspaceId = shownId();
    if (workspaceId === undefined) throw new Error('There is nothing to export: no workspace is open. Sign in first.');
    await exporter.write(workspaceId, file);
  });
}
