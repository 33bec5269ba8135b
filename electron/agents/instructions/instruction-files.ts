import { dirname, extname, join, resolve } from 'node:path';
import { isWithin } from '../../storage/paths.ts';
import { readInside, realPathInside } from './read-inside.ts';

const MAX_IMPORT_DEPTH = 5;
const CODE = /^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s#])+)/g;

export interface InstructionFile {
  /** Where the agent would look for it, which may be a link. */
  path: string;
  realPath: string;
  text: string;
}

/**
 * Reads `name` in `directory`, which lies in or above `folder`. In the folder, a link may lead anywhere in the folder.
 * Above it, a link may lead only to Markdown under that same directory, as from `CLAUDE.md` to `AGENTS.md`.
 */
export async function readInstructionFile(
  folder: string,
  directory: string,
  name: string,
): Promise<InstructionFile | undefined> {
  const path = join(directory, name);
  const root = isWithin(directory, folder) ? folder : directory;
  const realPath = await realPathInside(root, path);
  if (!realPath || (root !== folder && realPath !== path && extname(realPath) !== '.md')) return undefined;
  const text = await readInside(root, realPath);
  return text?.trim() ? { path, realPath, text } : undefined;
}

/** Like a link, an import above the folder may also lead to Markdown under its own directory. */
async function readImport(folder: string, from: InstructionFile, path: string): Promise<InstructionFile | undefined> {
  if (isWithin(path, folder)) return readInstructionFile(folder, path, '');
  const directory = dirname(from.realPath);
  const imported =
    !isWithin(directory, folder) && isWithin(path, directory) && (await readInstructionFile(directory, path, ''));
  return imported && extname(imported.realPath) === '.md' ? imported : undefined;
}

/** `file`, then what its `@path` lines import. `seen` has the real paths to leave out, and gains these. */
export async function withImports(
  folder: string,
  file: InstructionFile,
  { seen = new Set(), home, depth = 1 }: { seen?: Set<string>; home?: string; depth?: number } = {},
): Promise<InstructionFile[]> {
  if (seen.has(file.realPath)) return [];
  seen.add(file.realPath);
  const files = [file];
  if (depth === MAX_IMPORT_DEPTH) return files;
  for (const [, mention = ''] of file.text.replace(CODE, '').matchAll(IMPORT)) {
    const typed = mention.replaceAll('\\ ', ' ').replace(/^~(?=\/)/, (tilde) => home ?? tilde);
    const path = resolve(dirname(file.realPath), typed);
    const imported = await readImport(folder, file, path);
    if (imported) files.push(...(await withImports(folder, imported, { seen, home, depth: depth + 1 })));
  }
  return files;
}
