import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Downloads that are neither source nor dependencies. */
export const cacheFolder = join(root, 'node_modules', '.cache', 'worklyn-companion');
