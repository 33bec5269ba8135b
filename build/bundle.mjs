import { join } from 'node:path';
import { root } from './paths.mjs';

/** Builds the renderer, the preload script and the main process into `dist/`. */
export async function bundle() {
  // Imported late: a fresh clone has no dependencies until they are installed.
  const { createBuilder } = await import('vite');
  const builder = await createBuilder({ configFile: join(root, 'vite.config.ts'), logLevel: 'error' });
  await builder.buildApp();
}
