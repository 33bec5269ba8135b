import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every name, mode, byte and link target under `folder`. */
export function treeOf(folder, { withGit = false } = {}, prefix = '', tree = {}) {
  for (const name of readdirSync(join(folder, prefix)).sort()) {
    if (name === '.git' && !withGit) continue;
    const [path, file] = [prefix + name, join(folder, prefix, name)];
    const facts = lstatSync(file);
    const content = facts.isSymbolicLink() ? readlinkSync(file) : facts.isFile() ? readFileSync(file, 'latin1') : '';
    tree[path] = `${facts.mode.toString(8)} ${content}`;
    if (facts.isDirectory()) treeOf(folder, { withGit }, `${path}/`, tree);
  }
  return tree;
}
