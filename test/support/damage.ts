import { readFileSync, truncateSync, writeFileSync } from 'node:fs';

const PAGE_BYTES = 4096;

function overwrite(file: string, from: number, bytes: number): void {
  writeFileSync(file, readFileSync(file).fill('damaged ', from, from + bytes));
}

/** Destroys each page of a closed database that holds `text`. */
export function destroyPageWith(file: string, text: string): void {
  const bytes = readFileSync(file);
  if (!bytes.includes(text)) throw new Error(`${file} does not hold ${text}.`);
  for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) {
    overwrite(file, at - (at % PAGE_BYTES), PAGE_BYTES);
  }
}

export const DAMAGE = {
  header: (file: string) => overwrite(file, 0, 100),
  firstPage: (file: string) => overwrite(file, 0, PAGE_BYTES),
  lastPageCut: (file: string) => truncateSync(file, readFileSync(file).length - PAGE_BYTES),
  emptied: (file: string) => truncateSync(file),
  replaced: (file: string) => writeFileSync(file, 'damaged '.repeat(100)),
};
