import { compact, upperFirst } from 'es-toolkit';
import type { Check } from '#shared/ipc/app.ts';
import { OPENING_STATUS, type ReplicaStatus } from '#shared/ipc/replica.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { createExporter } from './export.ts';
import type { LostItems } from './lost-items.ts';

export interface ReplicaServices {
  platform: Pick<Platform, 'ipc' | 'control' | 'log'>;
  workspaces: Workspaces;
  lost: Pick<LostItems, 'count'>;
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

/** What an export from a replica in this state leaves out. */
function gapsIn({ setAside, hasOwnAtoms, isRereading, problem }: ReplicaStatus, lostCount: number): string[] {
  return compact([
    setAside > 0 &&
      `Malformed items from the server that were left out: ${setAside}. Once they are mended, choose Read everything again in Settings.`,
    lostCount > 0 &&
      `Items or versions that the server lost, and that wait in the app under Lost by the server: ${lostCount}.`,
    !hasOwnAtoms && !isRereading && `The first sync has not finished. ${problem ?? ''}`,
  ]);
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
export function startReplica({ platform: { ipc, control, log }, workspaces, lost }: ReplicaServices): void {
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
    const gaps = gapsIn(statuses.get(workspaceId) ?? OPENING_STATUS, lost.count(workspaceId));
    if (gaps.length > 0) throw new Error([`${file} was written, but it is not complete.`, ...gaps].join('\n'));
  });
}
