// Biome finds cycles among files. This finds them among folders that lie side by side, at every depth.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SOURCE_FOLDERS } from './bundle.mjs';

const IMPORT = /(?:from|import)\s*\(?'([.#][^']+)'/g;

/** The two folders in which the paths part, unless one of the files lies where they do.
 * @param {string} file @param {string} imported @returns {[string, string] | undefined} */
function partingFolders(file, imported) {
  const [from = [], to = []] = [file, imported].map((path) => posix.dirname(path).split('/'));
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  return depth > 0 && depth <= to.length ? [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')] : undefined;
}

/** For each folder, the folders beside it that it imports, each with one import that shows it. */
function readImports(/** @type {string} */ root) {
  /** @type {Map<string, Map<string, string>>} */
  const imports = new Map();
  const files = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`.replaceAll('\\', '/')),
  );
  for (const file of files.filter((name) => /\.tsx?$/.test(name))) {
    for (const [, name = ''] of readFileSync(join(root, file), 'utf8').matchAll(IMPORT)) {
      const imported = name.startsWith('#') ? name.slice(1) : posix.join(posix.dirname(file), name);
      const [from, to] = partingFolders(file, imported) ?? [];
      if (from && to) imports.set(from, (imports.get(from) ?? new Map()).set(to, `${file} imports ${imported}`));
    }
  }
  return imports;
}

/** Describes each pair of folders that import each other.
 * @param {string} root @returns {string[]} */
export function findFolderCycles(root) {
  const imports = readImports(root);
  return [...imports].flatMap(([from, targets]) =>
    [...targets].flatMap(([to, example]) => {
      const back = from < to && imports.get(to)?.get(from);
      return back ? [`${from} and ${to} import each other:\n  ${example}\n  ${back}`] : [];
    }),
  );
}
