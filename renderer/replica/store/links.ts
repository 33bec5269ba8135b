import { copyRows, lowerBound, pickRows, withRoomFor } from './columns.ts';

/** How a row stands to a key: it is that atom, or its child, its member, or names it in `refs`. */
export const Link = { self: 0, child: 1, member: 2, referrer: 3 } as const;
export type LinkKind = (typeof Link)[keyof typeof Link];

export type LinkColumns = { target: Float64Array; kind: Uint8Array; row: Uint32Array };

/** A multimap from a key to rows, as hash chains in typed arrays. Links are added in row order and never removed. */
export class Links {
  size = 0;
  columns: LinkColumns = { target: new Float64Array(), kind: new Uint8Array(), row: new Uint32Array() };
  /** Both hold a link's index plus one, so that 0 ends a chain. */
  #heads = new Uint32Array(1);
  #next = new Uint32Array();

  reserve(count: number): void {
    if (this.size + count <= this.#next.length) return;
    this.columns = withRoomFor(this.columns, this.size + count);
    this.#next = new Uint32Array(this.columns.row.length);
    this.#heads = new Uint32Array(2 ** Math.floor(Math.log2(this.#next.length)));
    for (let link = 0; link < this.size; link++) this.#chain(link);
  }

  add(target: number, kind: LinkKind, row: number): void {
    this.reserve(1);
    this.columns.target[this.size] = target;
    this.columns.kind[this.size] = kind;
    this.columns.row[this.size] = row;
    this.#chain(this.size++);
  }

  /** The row linked last, or -1. */
  latest(target: number, kind: LinkKind): number {
    const link = this.#match(this.#heads[this.#bucket(target, kind)]!, target, kind);
    return link < 0 ? -1 : this.columns.row[link]!;
  }

  all(target: number, kind: LinkKind): number[] {
    const rows: number[] = [];
    let link = this.#match(this.#heads[this.#bucket(target, kind)]!, target, kind);
    for (; link >= 0; link = this.#match(this.#next[link]!, target, kind)) rows.push(this.columns.row[link]!);
    return rows;
  }

  /** The links of ascending `rows`, which are renumbered from 0. */
  slice(rows: readonly number[]): LinkColumns {
    const { row } = this.columns;
    const links: number[] = [];
    const renumbered: number[] = [];
    for (let link = lowerBound(row, this.size, rows[0] ?? 0), at = 0; link < this.size && at < rows.length; ) {
      if (row[link]! > rows[at]!) at++;
      else if (row[link++] === rows[at]) {
        links.push(link - 1);
        renumbered.push(at);
      }
    }
    return { ...pickRows(this.columns, links), row: Uint32Array.from(renumbered) };
  }

  append(links: LinkColumns, firstRow: number): void {
    this.reserve(links.row.length);
    copyRows(links, this.columns, this.size);
    for (const end = this.size + links.row.length; this.size < end; ) {
      this.columns.row[this.size]! += firstRow;
      this.#chain(this.size++);
    }
  }

  #bucket(target: number, kind: number): number {
    return ((target >>> 0) + kind) & (this.#heads.length - 1);
  }

  #chain(link: number): void {
    const bucket = this.#bucket(this.columns.target[link]!, this.columns.kind[link]!);
    this.#next[link] = this.#heads[bucket]!;
    this.#heads[bucket] = link + 1;
  }

  #match(from: number, target: number, kind: LinkKind): number {
    let link = from - 1;
    while (link >= 0 && (this.columns.target[link] !== target || this.columns.kind[link] !== kind)) {
      link = this.#next[link]! - 1;
    }
    return link;
  }
}
