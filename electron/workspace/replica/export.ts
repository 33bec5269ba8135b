import { randomUUID } from 'node:crypto';
import { open, rename, rm } from 'node:fs/promises';
import { compact } from 'es-toolkit';
import type { ExportProgress, ReplicaStatus } from '#shared/ipc/replica.ts';
import type { WorkerEnd } from '#shared/ipc/worker-port.ts';
import { messageOf } from '#shared/result.ts';
import { untilState } from '#shared/until-state.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import type { LostItems } from './lost-items.ts';
import type { AskReplica } from './workers.ts';

const PROGRESS_EVERY_MS = 1000;

export interface ExportServices {
  platform: Pick<Platform, 'ipc' | 'control'>;
  workspaces: Pick<Workspaces, 'store'>;
  lost: Pick<LostItems, 'count'>;
  askReplica: AskReplica;
  statusOf(workspaceId: string): ReplicaStatus;
}

const inDigits = (count: number): string => count.toLocaleString('en');

function describeProgress({ atoms, jobsLeft }: ReplicaStatus, written?: ExportProgress): string {
  if (written) return `Writing: ${inDigits(written.done)} of ${inDigits(written.total)} items.`;
  return `Syncing: ${inDigits(atoms)} ${atoms === 1 ? 'item' : 'items'} so far, with ${inDigits(jobsLeft)} requests to go.`;
}

/** What an export from a replica in this state lacks, and should have had. */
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
async function shownWorkspaceId({ store }: ExportServices['workspaces']): Promise<string> {
  const { shownId, connecting } = await untilState(
    store,
    ({ shownId, connecting }) => shownId !== undefined || !connecting || connecting.error !== undefined,
  );
  if (shownId !== undefined) return shownId;
  if (connecting) throw new Error(`There is nothing to export yet. ${connecting.error}`);
  throw new Error('There is nothing to export: no workspace is open. Sign in first.');
}

/** Serves `--export FILE`. The replica's worker streams its atoms here to be written. */
export function serveExport({
  platform: { ipc, control },
  workspaces,
  lost,
  askReplica,
  statusOf,
}: ExportServices): void {
  const writers = new Map<string, (lines: string, progress: ExportProgress) => Promise<void>>();

  ipc.handle('replica.exportLines', ({ exportId, lines, progress }) => {
    const write = writers.get(exportId);
    if (!write) throw new Error('That export has ended.');
    return write(lines, progress);
  });

  /** The file appears whole or not at all. */
  async function writeFile(
    replica: WorkerEnd,
    file: string,
    onProgress: (progress: ExportProgress) => void,
  ): Promise<void> {
    const exportId = randomUUID();
    const partial = `${file}.${exportId.slice(0, 8)}.partial`;
    const handle = await open(partial, 'ax', 0o600);
    try {
      writers.set(exportId, (lines, progress) => handle.appendFile(lines).then(() => onProgress(progress)));
      await replica.exportAtoms(exportId);
      await handle.sync();
      await handle.close();
      await rename(partial, file);
    } finally {
      writers.delete(exportId);
      await handle.close();
      await rm(partial, { force: true });
    }
  }

  control.onExport(async (file, say) => {
    const workspaceId = await shownWorkspaceId(workspaces);
    let written: ExportProgress | undefined;
    const onProgress = (progress: ExportProgress): void => {
      written = progress;
    };
    const ticker = setInterval(() => say(describeProgress(statusOf(workspaceId), written)), PROGRESS_EVERY_MS);
    await askReplica(workspaceId, (replica) => writeFile(replica, file, onProgress))
      .catch((thrown) => Promise.reject(new Error(`Nothing was exported to ${file}: ${messageOf(thrown)}`)))
      .finally(() => clearInterval(ticker));

    const status = statusOf(workspaceId);
    if (written?.secrets) say(`Secrets are never exported. Left out: ${inDigits(written.secrets)}.`);
    if (status.state === 'offline')
      say(`This is what this computer holds, and may be behind the server. ${status.problem}`);
    const gaps = gapsIn(status, lost.count(workspaceId));
    if (gaps.length > 0) throw new Error([`${file} was written, but it is not complete.`, ...gaps].join('\n'));
  });
}
