import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';

const MAX_SETTINGS_BYTES = 2 ** 20;

/** Empty for a folder that cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Empty unless it is a small, plain file. An agent may have left a pipe in its place, which would never end. */
export function readSmallFile(path: string): string {
  try {
    const facts = statSync(path, { throwIfNoEntry: false });
    return facts?.isFile() && facts.size <= MAX_SETTINGS_BYTES ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
