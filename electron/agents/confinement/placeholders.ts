import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { readSmallFile } from './files.ts';

/** How many running agents rely on each. Removing one under an agent would lift its protection. */
const holders = new Map<string, number>();

/**
 * A sandbox can only protect what exists, so this makes a file with `content`, or else a folder, where there is none.
 * It gives the function that takes it away again.
 */
export function holdPlaceholder(path: string, content?: string): () => void {
  const isFile = content !== undefined;
  const [wasThere] = attempt(() => (isFile ? writeFileSync(path, content, { flag: 'wx' }) : mkdirSync(path)));
  // One that a crash left behind is known by its content.
  const isLeftOver = Boolean(content) && readSmallFile(path) === content;
  if (wasThere && !isLeftOver && !holders.has(path)) return () => {};
  holders.set(path, (holders.get(path) ?? 0) + 1);
  return () => {
    const left = (holders.get(path) ?? 1) - 1;
    if (left > 0) return void holders.set(path, left);
    holders.delete(path);
    attempt(() => (isFile ? readSmallFile(path) === content && rmSync(path) : rmdirSync(path)));
  };
}
