import { mkdirSync, rmSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type Result, success } from '#shared/result.ts';
import { diskFailure, removeOthers } from './disk.ts';

/** Copies of attached files, kept until the server has them, whatever becomes of the originals. */
export interface Staging {
  pathOf(stagedId: string): string;
  /** Flushed before it resolves. A copy that fails is removed. */
  append(stagedId: string, bytes: Uint8Array): Promise<Result>;
  remove(stagedId: string): void;
  /** Clears what a kill left between staging a file and queueing it. */
  keepOnly(stagedIds: ReadonlySet<string>): void;
}

export function openStaging(folder: string): Staging {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const pathOf = (stagedId: string): string => join(folder, z.uuid().parse(stagedId));
  const remove = (stagedId: string): void => rmSync(pathOf(stagedId), { force: true });
  return {
    pathOf,
    remove,
    async append(stagedId, bytes) {
      try {
        await appendFile(pathOf(stagedId), bytes, { mode: 0o600, flush: true });
        return success();
      } catch (thrown) {
        remove(stagedId);
        return diskFailure(thrown);
      }
    },
    keepOnly: (stagedIds) => removeOthers(folder, stagedIds),
  };
}
