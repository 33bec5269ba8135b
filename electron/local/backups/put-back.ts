import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_FOLDER, PUT_BACK_MARK } from './layout.ts';

const COMPARED = 'compared';

interface LostItems {
  onKept(listener: (workspaceId: string) => void): void;
}

/**
 * After a recovery, sends what only the replica had, once the replica has worked out what that is. If it cannot be
 * sent then, because the disk is full or the app runs only to export and gives no `send`, the next launch sends it.
 */
export function putBackAfterRecovery(profile: string, localId: string, lost: LostItems, send?: () => boolean): void {
  const mark = join(profile, LOCAL_FOLDER, PUT_BACK_MARK);
  function putBack(): void {
    if (send?.()) rmSync(mark);
    else writeFileSync(mark, COMPARED);
  }
  lost.onKept((workspaceId) => workspaceId === localId && existsSync(mark) && putBack());
  if (send && existsSync(mark) && readFileSync(mark, 'utf8') === COMPARED) putBack();
}
