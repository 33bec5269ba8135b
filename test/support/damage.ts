import { readFileSync, truncateSync, writeFileSync } from 'node:fs';

const PAGE_BYTES = 4096;

function overwrite(file: string, from: number, bytes: number): void {
  writeFileSync(file, readFileSync(file).fill('damaged ', from, from + bytes));
}

/** Destroys the page of a closed database that holds `text`. */
export function destroyPageWith(file: string, text: string): void {
  const at = readFileSync(file).lastIndexOf(text);
  if (at < 0) throw new Error(`${file} does not hold ${text}.`);
  overwrite(file, at - (at % PAGE_BYTES), PAGE_BYTES);
}

export const DAMAGE = {
  header: (file: string) => overwrite(file, 0, 100),
  firstPage: (file: string) => overwrite(file, 0, PAGE_BYTES),
  lastPageCut: (file: string) => truncateSync(file, readFileSync(file).length - PAGE_BYTES),
  emptied: (file: string) => truncateSync(file),
  replaced: (file: string) => writeFileSync(file, 'damaged '.repeat(100)),
};
