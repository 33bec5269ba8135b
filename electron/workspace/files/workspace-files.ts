import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { type CallResult, isTemporary } from '#shared/http/call.ts';
import type { CachedFile, FileSource, TransferProgress } from '#shared/outbox/files.ts';
import { failure, success } from '#shared/result.ts';
import type { Workspace } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { type FileCache, openFileCache } from './cache.ts';
import { downloadFile } from './download.ts';
import { openStaging, type Staging } from './staging.ts';
import { putFile, type Upload } from './upload.ts';

export interface FilesOptions {
  workspace: Pick<Workspace, 'folder' | 'signal' | 'transport'>;
  platform: Pick<Platform, 'fetchFor' | 'proxyFor'>;
  limitBytes(): number;
  /** `undefined` when the transfer has ended. */
  onProgress(id: string, progress: TransferProgress | undefined): void;
}

export interface WorkspaceFiles {
  staging: Staging;
  cache: FileCache;
  upload: Upload;
  download(source: FileSource, path: string): Promise<CallResult<undefined>>;
  /** Brings the file into the cache, unless it is there. */
  open(source: FileSource): Promise<CallResult<CachedFile>>;
}

export function openWorkspaceFiles({ workspace, platform, limitBytes, onProgress }: FilesOptions): WorkspaceFiles {
  const folder = join(workspace.folder, 'files');
  const staging = openStaging(join(folder, 'staged'));
  const cache = openFileCache(join(folder, 'cache'), limitBytes);
  const opening = new Map<string, Promise<CallResult<CachedFile>>>();

  const withProgress = <Value>(id: string, work: (report: (progress: TransferProgress) => void) => Promise<Value>) =>
    work((progress) => onProgress(id, progress)).finally(() => onProgress(id, undefined));

  const download: WorkspaceFiles['download'] = (source, path) =>
    withProgress(source.id, (report) =>
      downloadFile(source, path, {
        transport: workspace.transport('app'),
        fetch: platform.fetchFor('app'),
        signal: workspace.signal,
        onProgress: report,
      }),
    );

  async function fetchIntoCache(source: FileSource): Promise<CallResult<CachedFile>> {
    const path = staging.pathOf(randomUUID());
    const downloaded = await download(source, path);
    if (workspace.signal.aborted) return failure('offline', 'The workspace was closed.');
    if (downloaded.ok) cache.adopt(source, path);
    else if (downloaded.code === 'notFound') cache.remove(source.id);
    const cached = cache.find(source.id);
    if (cached) return success(cached);
    if (!downloaded.ok && !isTemporary(downloaded)) return downloaded;
    return failure('offline', 'This file is not on this computer yet, and the server cannot be reached.');
  }

  return {
    staging,
    cache,
    download,
    upload: (request) =>
      withProgress(request.id, async (report) => putFile(request, await platform.proxyFor(request.url), report)),
    async open(source) {
      const cached = cache.find(source.id);
      if (cached?.version === source.version) return success(cached);
      const pending = opening.get(source.id) ?? fetchIntoCache(source).finally(() => opening.delete(source.id));
      opening.set(source.id, pending);
      return pending;
    },
  };
}
