import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { messageOf } from '#shared/result.ts';
import type { Ipc } from '../../services.ts';

interface Attempt {
  workspaceId: string;
  handle: FileHandle;
  /** False when the page that was writing is gone. */
  end: PromiseWithResolvers<boolean>;
}

export interface Exporter {
  /** The file appears whole or not at all. */
  write(workspaceId: string, file: string): Promise<void>;
  /** A new page runs this workspace's replica, and knows nothing of the exports that were asked for before. */
  restart(workspaceId: string): void;
  /** Fails the exports of every workspace but this one, whose replica no longer runs. */
  keepOnly(workspaceId: string | undefined): void;
}

/** The replica is in the page, which streams its atoms here to be written. */
export function createExporter(ipc: Ipc): Exporter {
  const attempts = new Map<string, Attempt>();

  ipc.handle('replica.exportLines', async ({ exportId, lines }) => {
    const attempt = attempts.get(exportId);
    if (!attempt) throw new Error('That export has ended.');
    await attempt.handle.appendFile(lines);
  });

  ipc.handle('replica.exportEnd', ({ exportId, error }) => {
    const end = attempts.get(exportId)?.end;
    if (error === undefined) end?.resolve(true);
    else end?.reject(new Error(error));
  });

  async function attempt(workspaceId: string, file: string): Promise<boolean> {
    const exportId = randomUUID();
    const partial = `${file}.${exportId.slice(0, 8)}.partial`;
    const handle = await open(partial, 'ax', 0o600);
    try {
      const end = Promise.withResolvers<boolean>();
      attempts.set(exportId, { workspaceId, handle, end });
      ipc.emit('replica.export', { workspaceId, exportId });
      if (!(await end.promise)) return false;
      await handle.sync();
      await handle.close();
      await rename(partial, file);
      return true;
    } finally {
      attempts.delete(exportId);
      await handle.close();
      await rm(partial, { force: true });
    }
  }

  return {
    async write(workspaceId, file) {
      try {
        while (!(await attempt(workspaceId, file)));
      } catch (thrown) {
        throw new Error(`Nothing was exported to ${file}: ${messageOf(thrown)}`);
      }
    },
    restart(workspaceId) {
      for (const each of attempts.values()) if (each.workspaceId === workspaceId) each.end.resolve(false);
    },
    keepOnly(workspaceId) {
      for (const each of attempts.values()) {
        if (each.workspaceId !== workspaceId) each.end.reject(new Error('its workspace was closed.'));
      }
    },
  };
}
