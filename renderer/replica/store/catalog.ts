import { isEqual, sumBy } from 'es-toolkit';
import { hashText } from '#shared/hash-text.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { copyRows, lowerBound, pickRows, withRoomFor } from './columns.ts';
import { Link, type LinkColumns, type LinkKind, Links } from './links.ts';
import { dueKeyOf, nameKeyOf } from './sort-keys.ts';

export const Flag = {
  /** The atom's current version. */
  live: 1,
  own: 2,
  /** `shared=true` lists it. */
  shared: 4,
  /** It was shared, and the `shared=true` listing under way has not named it yet. */
  unlisted: 8,
  /** Still shown, but the feed may have missed a change to it: it must be read again or leave. */
  doubted: 16,
  /** Its text is no longer on disk. */
  wiped: 32,
  /** It was held when a full read began. Its text stays on disk until it has been compared with the server's. */
  baseline: 64,
} as const;

const NO_ROWS = {
  /** Rises with each version stored, and says where its text is. */
  serial: new Float64Array(),
  key: new Float64Array(),
  created: new Float64Array(),
  updated: new Float64Array(),
  expires: new Float64Array(),
  due: new Float64Array(),
  /** How many rows had been retired once this one was; 0 while it is live. */
  retired: new Float64Array(),
  /** These three index `words`. */
  type: new Uint32Array(),
  status: new Uint32Array(),
  role: new Uint32Array(),
  flags: new Uint8Array(),
};

/** Some rows of a catalog, in the form that is stored. */
export interface Block {
  rows: typeof NO_ROWS;
  /** One a line. */
  names: string;
  links: LinkColumns;
}

/** What lists and sync need to know of each stored version of an atom, without its text: a row each, in serial order. */
export class Catalog {
  size = 0;
  rows = NO_ROWS;
  readonly names: string[] = [];
  readonly links = new Links();
  readonly words: string[];
  readonly #codes: Map<string, number>;
  readonly #seed: number;

  constructor(seed: number, words: string[] = [], blocks: Block[] = []) {
    this.#seed = seed;
    this.words = words;
    this.#codes = new Map(words.map((word, code) => [word, code]));
    this.reserve(
      sumBy(blocks, ({ rows }) => rows.key.length),
      sumBy(blocks, ({ links }) => links.row.length),
    );
    for (const block of blocks) this.append(block);
  }

  /** Makes room for the blocks that are to be appended, and a little more. */
  reserve(rowCount: number, linkCount: number): void {
    this.rows = withRoomFor(this.rows, rowCount + 1024);
    this.links.reserve(linkCount + 4096);
  }

  append({ rows, names, links }: Block): void {
    copyRows(rows, this.rows, this.size);
    this.links.append(links, this.size);
    for (const name of names.split('\n', rows.key.length)) this.names[this.size++] = name;
  }

  keyOf(id: string): number {
    return hashText(id, this.#seed);
  }

  add(atom: Atom, key: number, serial: number, flags: number): number {
    if (this.size === this.rows.key.length) this.rows = withRoomFor(this.rows, this.size + 1);
    const { rows, links } = this;
    const row = this.size++;
    rows.serial[row] = serial;
    rows.key[row] = key;
    rows.created[row] = Date.parse(atom.created);
    rows.updated[row] = Date.parse(atom.updated);
    rows.expires[row] = atom.expiresAt === undefined ? Infinity : Date.parse(atom.expiresAt);
    rows.due[row] = dueKeyOf(atom);
    rows.type[row] = this.#codeOf(atom.type);
    rows.status[row] = this.#codeOf(atom.status ?? '');
    rows.role[row] = this.#codeOf(atom.role ?? '');
    rows.flags[row] = flags | Flag.live;
    this.names[row] = nameKeyOf(atom);
    links.add(key, Link.self, row);
    if (atom.parent !== undefined) links.add(this.keyOf(atom.parent), Link.child, row);
    if (atom.parents) for (const id of new Set(atom.parents)) links.add(this.keyOf(id), Link.member, row);
    if (atom.refs) for (const id of new Set(Object.values(atom.refs))) links.add(this.keyOf(id), Link.referrer, row);
    return row;
  }

  has(row: number, flag: number): boolean {
    return row >= 0 && (this.rows.flags[row]! & flag) === flag;
  }

  /** The live row of that key, or -1. */
  find(key: number): number {
    const row = this.links.latest(key, Link.self);
    return this.has(row, Flag.live) ? row : -1;
  }

  /** The row of that serial, live or not, or -1. */
  findSerial(serial: number): number {
    const row = lowerBound(this.rows.serial, this.size, serial);
    return row < this.size && this.rows.serial[row] === serial ? row : -1;
  }

  linked(key: number, kind: LinkKind): number[] {
    return this.links.all(key, kind).filter((row) => this.has(row, Flag.live));
  }

  where(test: (row: number) => boolean): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.size; row++) if (test(row)) rows.push(row);
    return rows;
  }

  withFlags(flags: number): number[] {
    const rows: number[] = [];
    const column = this.rows.flags;
    for (let row = 0; row < this.size; row++) if ((column[row]! & flags) === flags) rows.push(row);
    return rows;
  }

  /** Whether two versions of an atom have the same type, links, due date and expiry. */
  isInSameLists(row: number, other: Catalog, otherRow: number): boolean {
    const placing = ({ rows, words, links }: Catalog, at: number): unknown[] => [
      words[rows.type[at]!],
      rows.due[at],
      rows.expires[at],
      links.slice([at]),
    ];
    return isEqual(placing(this, row), placing(other, otherRow));
  }

  slice(rows: readonly number[]): Block {
    const names = rows.map((row) => this.names[row]).join('\n');
    return { rows: pickRows(this.rows, rows), names, links: this.links.slice(rows) };
  }

  #codeOf(word: string): number {
    if (!this.#codes.has(word)) this.#codes.set(word, this.words.push(word) - 1);
    return this.#codes.get(word)!;
  }
}
