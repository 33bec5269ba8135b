import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startWorklynServer } from './worklyn-server.ts';

/** Copies a server's database as it is now, and serves the copy. Point a proxy at it to "restore" the server. */
export async function startBackupOf(server, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'worklyn-backup-'));
  server.backend.database.run('VACUUM INTO ?', join(folder, 'worklyn.sqlite'));
  const backup = await startWorklynServer({ ...options, folder });
  return {
    ...backup,
    async [Symbol.asyncDispose]() {
      await backup.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
