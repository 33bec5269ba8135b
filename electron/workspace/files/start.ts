import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { throttle } from 'es-toolkit';
import { z } from 'zod';
import { createStore } from 'zustand/vanilla';
import { type CachedFile, filesRelayId, type TransferProgress } from '#shared/outbox/files.ts';
import { type Result, success } from '#shared/result.ts';
import { onErase } from '../../connections/on-erase.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { openJsonFile } from '../../storage/json-file.ts';
import { diskFailure, writeStream } from './disk.ts';
import { serveFiles } from './serve.ts';
import { openWorkspaceFiles, type WorkspaceFiles } from './workspace-files.ts';

const DEFAULT_LIMIT_BYTES = 2 ** 30;
const PROGRESS_EVERY_MS = 100;

export interface FilesServices {
  platform: Pick<Platform, 'profile' | 'ipc' | 'relay' | 'desktop' | 'fetchFor' | 'proxyFor'>;
  workspaces: Pick<Workspaces, 'each'>;
  /** Where the outbox keeps the bytes of a file atom that the server does not have yet. */
  unsentPathOf(workspaceId: string, atomId: string): string | undefined;
}

async function copy(from: string, to: string): Promise<Result<boolean>> {
  try {
    await writeStream(to, createReadStream(from));
    return success(true);
  } catch (thrown) {
    return diskFailure(thrown);
  }
}

export function startFiles({
  platform,
  workspaces,
  unsentPathOf,
}: FilesServices): (workspaceId: string) => WorkspaceFiles {
  const { ipc, desktop } = platform;
  const settings = openJsonFile(join(platform.profile, 'files.json'), {
    version: 1,
    schema: z.object({ limitBytes: z.int().min(0) }),
    initial: { limitBytes: DEFAULT_LIMIT_BYTES },
  });

  const underWay = new Map<string, TransferProgress>();
  const transfers = createStore<Record<string, TransferProgress>>(() => ({}));
  const publish = throttle(() => transfers.setState(Object.fromEntries(underWay), true), PROGRESS_EVERY_MS);
  ipc.publish('transfers', transfers);
  const onProgress = (id: string, progress: TransferProgress | undefined): void => {
    if (progress) underWay.set(id, progress);
    else underWay.delete(id);
    publish();
  };

  const filesOf = perWorkspace(workspaces, (workspace) => {
    const files = openWorkspaceFiles({
      workspace,
      platform,
      onProgress,
      limitBytes: () => settings.getState().limitBytes,
    });
    const served = serveFiles((id) => unsentPathOf(workspace.id, id) ?? files.cache.pathOf(id));
    const stopServing = platform.relay.add(filesRelayId(workspace.id), served);
    const stopTrimming = settings.subscribe(({ limitBytes }) => files.cache.trim(limitBytes));
    for (const stop of [stopServing, stopTrimming, files.cache.close]) workspace.signal.addEventListener('abort', stop);
    onErase(workspace, files.cache.erase);
    return files;
  });

  ipc.handle('files.stage', ({ workspaceId, stagedId, bytes }) => filesOf(workspaceId).staging.append(stagedId, bytes));
  ipc.handle('files.unstage', ({ workspaceId, stagedId }) => filesOf(workspaceId).staging.remove(stagedId));
  const findUnsent = (workspaceId: string, id: string): CachedFile | undefined => {
    const path = unsentPathOf(workspaceId, id);
    return path ? { size: statSync(path).size, isPinned: false, isUnsent: true } : undefined;
  };
  ipc.handle('files.open', ({ workspaceId, file }) => {
    const unsent = findUnsent(workspaceId, file.id);
    return unsent ? success(unsent) : filesOf(workspaceId).open(file);
  });
  ipc.handle(
    'files.cached',
    ({ workspaceId, id }) => findUnsent(workspaceId, id) ?? filesOf(workspaceId).cache.find(id),
  );
  ipc.handle('files.pin', async ({ workspaceId, file, isPinned }) => {
    const files = filesOf(workspaceId);
    const opened = isPinned ? await files.open(file) : success();
    if (!opened.ok) return opened;
    files.cache.pin(file.id, isPinned);
    return success();
  });
  ipc.handle('files.save', async ({ workspaceId, file, name }) => {
    const target = await desktop.pickSavePath(name);
    if (!target) return success(false);
    const unsent = unsentPathOf(workspaceId, file.id);
    if (unsent) return copy(unsent, target);
    const files = filesOf(workspaceId);
    const opened = await files.open(file);
    return opened.ok ? copy(files.cache.pathOf(file.id), target) : opened;
  });
  ipc.handle('files.saveStaged', async ({ workspaceId, stagedId, name }) => {
    const target = await desktop.pickSavePath(name);
    return target ? copy(filesOf(workspaceId).staging.pathOf(stagedId), target) : success(false);
  });
  ipc.handle('files.usage', ({ workspaceId }) => filesOf(workspaceId).cache.usage());
  ipc.handle('files.setLimit', (limit) => settings.update(limit));
  ipc.handle('files.clear', ({ workspaceId }) => filesOf(workspaceId).cache.trim(0));
  return filesOf;
}
