import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Removed when the running Vitest test ends, except on Windows. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'companion-unit-')));
  // Windows refuses to delete a database that a test has left open.
  if (process.platform !== 'win32') onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
