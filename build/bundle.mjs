import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.mjs';

export const SOURCE_FOLDERS = ['electron', 'renderer', 'shared'];

const stampFile = join(root, 'dist', '.built-from');

/** @param {string} mode */
function sourceDigest(mode) {
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, withFileTypes: true }),
  )
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash('sha256').update(mode);
  for (const file of [join(root, 'package-lock.json'), join(root, 'vite.config.ts'), ...sources]) {
    hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex');
}

/** Builds the renderer, the preload script and the main process into `dist/`, unless nothing has changed:
 * `npm start -- --status` must not pull files from under the instance that it asks. */
export async function bundle(mode = 'production') {
  const digest = sourceDigest(mode);
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === digest) return;
  rmSync(stampFile, { force: true });
  // Imported late: a fresh clone has no dependencies until they are installed.
  const { createBuilder } = await import('vite');
  const builder = await createBuilder({ configFile: join(root, 'vite.config.ts'), mode, logLevel: 'error' });
  await builder.buildApp();
  writeFileSync(stampFile, digest);
}
