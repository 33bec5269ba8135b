import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

export function filesUnder(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

export function filesHolding(folder, text) {
  return filesUnder(folder)
    .filter((file) => readFileSync(file).includes(text))
    .map((file) => relative(folder, file));
}
