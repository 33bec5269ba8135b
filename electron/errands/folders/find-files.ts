import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { realPathInside } from '../../agents/instructions/read-inside.ts';

export const FILE_SEARCH_LIMITS = { entries: 50_000, walkMs: 1000, keptMs: 5000, matches: 20 };

/** These would use up the limit. A query that names one, with its slash, still looks inside. */
const NOT_ENTERED = new Set(['node_modules', '.venv', 'venv', '__pycache__', 'target', 'dist', '.next', '.cache']);

/** Nearest first, so that a huge tree loses only its depths. No link is followed, and git is never run. */
async function walk(start: string, mostEntries: number): Promise<string[]> {
  const deadline = performance.now() + FILE_SEARCH_LIMITS.walkMs;
  const paths: string[] = [];
  const folders = [''];
  for (const prefix of folders) {
    if (performance.now() > deadline) break;
    for await (const entry of await opendir(join(start, prefix), { bufferSize: 1024 }).catch(() => [])) {
      if (entry.name === '.git') continue;
      const path = `${prefix}${entry.name}${entry.isDirectory() ? '/' : ''}`;
      if (paths.push(path) >= mostEntries) return paths;
      if (entry.isDirectory() && !NOT_ENTERED.has(entry.name)) folders.push(path);
    }
  }
  return paths;
}

function holdsInOrder(text: string, letters: string): boolean {
  let next = 0;
  return [...letters].every((letter) => {
    next = text.indexOf(letter, next) + 1;
    return next > 0;
  });
}

/** Lower is better, and -1 is no match. */
function rankOf(path: string, wanted: string): number {
  const name = path.slice(path.lastIndexOf('/', path.length - 2) + 1);
  if (name.startsWith(wanted)) return 0;
  if (name.includes(wanted)) return 1;
  if (path.includes(wanted)) return 2;
  return holdsInOrder(path, wanted) ? 3 : -1;
}

const fold = (text: string): string => text.normalize().toLowerCase();

/** `root` is a real path. One walk serves the keystrokes of the next few seconds. */
export function createFileFinder(
  mostEntries = FILE_SEARCH_LIMITS.entries,
): (root: string, query: string) => Promise<string[]> {
  const walks = new Map<string, Promise<string[]>>();

  function pathsIn(start: string): Promise<string[]> {
    const known = walks.get(start);
    if (known) return known;
    const paths = walk(start, mostEntries);
    walks.set(start, paths);
    setTimeout(() => walks.delete(start), FILE_SEARCH_LIMITS.keptMs).unref();
    return paths;
  }

  return async (root, query) => {
    const named = query.slice(0, query.lastIndexOf('/') + 1);
    const inside = named && !named.startsWith('/') && (await realPathInside(root, join(root, named)));
    const prefix = inside ? named : '';
    const wanted = fold(query.slice(prefix.length));
    return (await pathsIn(inside || root))
      .map((path) => ({ path, rank: rankOf(fold(path), wanted), depth: path.split(/\/./).length }))
      .filter(({ rank }) => rank >= 0)
      .sort((one, other) => one.rank - other.rank || one.depth - other.depth || (one.path < other.path ? -1 : 1))
      .slice(0, FILE_SEARCH_LIMITS.matches)
      .map(({ path }) => prefix + path);
  };
}
