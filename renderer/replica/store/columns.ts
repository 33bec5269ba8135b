import { mapValues } from 'es-toolkit';

export type Column = Float64Array | Uint32Array | Uint8Array;

function allocate(like: Column, length: number): Column {
  return new (like.constructor as new (length: number) => Column)(length);
}

/** Equally long typed arrays that stand for a table. Grows by half, so that appending is linear. */
export function withRoomFor<Table extends Record<string, Column>>(table: Table, length: number): Table {
  return mapValues(table, (column) => {
    if (column.length >= length) return column;
    const grown = allocate(column, Math.max(length, Math.ceil(column.length * 1.5), 64));
    grown.set(column);
    return grown;
  }) as Table;
}

export function pickRows<Table extends Record<string, Column>>(table: Table, rows: readonly number[]): Table {
  return mapValues(table, (column) => {
    const picked = allocate(column, rows.length);
    for (let at = 0; at < rows.length; at++) picked[at] = column[rows[at]!]!;
    return picked;
  }) as Table;
}

export function copyRows<Table extends Record<string, Column>>(from: Table, to: Table, firstRow: number): void {
  for (const [name, column] of Object.entries(from)) to[name]!.set(column, firstRow);
}

/** The first index below `length` whose value is `value` or more, in an ascending column. */
export function lowerBound(column: Column, length: number, value: number): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (column[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
