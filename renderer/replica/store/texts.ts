import { chunk } from 'es-toolkit';
import { type Atom, SECRET_TYPE } from '#shared/worklyn/atom.ts';
import { Flag } from './catalog.ts';
import { lowerBound } from './columns.ts';
import type { PackedRows } from './packed-rows.ts';
import type { IndexedText, Texts, TextUpdate, Watermark } from './store.ts';

const ATOMS_PER_UPDATE = 5000;
/** Lists are answered between reads. */
const ATOMS_PER_READ = 1000;

async function nextUpdate(packed: PackedRows, from: Watermark): Promise<TextUpdate | undefined> {
  const { catalog, committed } = packed;
  if (from.nextSerial >= committed.nextSerial && from.retiredCount >= committed.retiredCount) return undefined;
  const { serial, retired, type } = catalog.rows;
  const firstNew = lowerBound(serial, catalog.size, from.nextSerial);
  const end = Math.min(firstNew + ATOMS_PER_UPDATE, lowerBound(serial, catalog.size, committed.nextSerial));
  const nextSerial = Math.min(end < catalog.size ? serial[end]! : Infinity, committed.nextSerial);
  const isRetiredBy = (row: number, count: number): boolean => !catalog.has(row, Flag.live) && retired[row]! <= count;
  const removed =
    from.retiredCount < committed.retiredCount
      ? catalog.where(
          (row) => row < firstNew && retired[row]! > from.retiredCount && isRetiredBy(row, committed.retiredCount),
        )
      : [];
  const rows: number[] = [];
  for (let row = firstNew; row < end; row++) {
    if (!isRetiredBy(row, committed.retiredCount) && catalog.words[type[row]!] !== SECRET_TYPE) rows.push(row);
  }
  const atoms: (Atom | undefined)[] = [];
  for (const some of chunk(rows, ATOMS_PER_READ)) atoms.push(...(await packed.read(some.map((row) => serial[row]!))));
  return {
    added: rows.flatMap((row, at): IndexedText[] => {
      const { name = '', content = '' } = atoms[at] ?? {};
      return name || content ? [[serial[row]!, type[row]!, name, content]] : [];
    }),
    removed: removed.map((row) => serial[row]!),
    watermark: { seed: from.seed, nextSerial, retiredCount: committed.retiredCount },
  };
}

export function createTexts(rows: PackedRows): Texts {
  return {
    saved() {
      const { seed, nextSerial, retiredCount } = rows.committed;
      return { seed, nextSerial, retiredCount };
    },
    after: (from) => nextUpdate(rows, from),
    countAfter: ({ nextSerial }) =>
      rows.catalog.size - lowerBound(rows.catalog.rows.serial, rows.catalog.size, nextSerial),
    codesOf: (types) => types.map((type) => rows.catalog.words.indexOf(type)).filter((code) => code >= 0),
  };
}
