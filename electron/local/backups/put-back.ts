import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Result } from '#shared/result.ts';
import { LOCAL_FOLDER, PUT_BACK_MARK } from './layout.ts';

interface LostItems {
  onKept(listener: (workspaceId: string) => void): void;
  sendAgain(workspaceId: string): Result;
}

/**
 * After a recovery, queues what only the replica had, once the replica has worked out what that is. If the disk is full,
 * it is tried again when the replica next comes level with the server.
 */
export function putBackAfterRecovery(profile: string, localId: string, lost: LostItems): void {
  const mark = join(profile, LOCAL_FOLDER, PUT_BACK_MARK);
  lost.onKept((workspaceId) => {
    if (workspaceId === localId && existsSync(mark) && lost.sendAgain(localId).ok) rmSync(mark);
  });
}
