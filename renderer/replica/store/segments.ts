import type { Atom } from '#shared/worklyn/atom.ts';

/**
 * IndexedDB charges by the record, so atoms share one: a line of JSON each, at a place that their serial gives.
 * This many typical atoms stay under the 64 KB at which Chromium moves a record to a file. A store keeps its first size.
 */
export const SEGMENT_SIZE = 48;

const NEWLINE = 10;
const MAX_BYTES_PER_UNIT = 3;
const encoder = new TextEncoder();
const decoder = new TextDecoder();
/** So that reading all of a segment searches it once. */
const lineStarts = new WeakMap<Uint8Array, number[]>();
const scratch = new Uint8Array(2 ** 18);

export const segmentOf = (serial: number, size: number): number => Math.floor(serial / size);

/** Line by line, since one wide character would make a joined text twice as slow to encode. */
export function packSegment(lines: readonly string[]): Uint8Array {
  const room = lines.reduce((sum, { length }) => sum + MAX_BYTES_PER_UNIT * length + 1, 0);
  const bytes = room > scratch.length ? new Uint8Array(room) : scratch;
  let end = 0;
  for (const line of lines) {
    end += encoder.encodeInto(line, bytes.subarray(end)).written;
    bytes[end++] = NEWLINE;
  }
  return bytes.slice(0, end);
}

/** Decodes only the line that is asked for. It throws when that line is wiped or damaged. */
export function unpackAtom(segment: Uint8Array, serial: number, size: number): Atom {
  const line = serial % size;
  const starts = lineStarts.get(segment) ?? [0];
  lineStarts.set(segment, starts);
  while (starts.length < line + 2) starts.push(segment.indexOf(NEWLINE, starts.at(-1)) + 1);
  return JSON.parse(decoder.decode(segment.subarray(starts[line], starts[line + 1])));
}

/** Empties lines and moves none, so that no serial ever changes. `undefined` when nothing is left. */
export function wipeLines(segment: Uint8Array, serials: readonly number[], size: number): Uint8Array | undefined {
  const wiped = serials.map((serial) => serial % size);
  const rest = segment.slice();
  let [line, start, end] = [0, 0, 0];
  for (let next = segment.indexOf(NEWLINE) + 1; next > 0; next = segment.indexOf(NEWLINE, start) + 1) {
    const from = wiped.includes(line++) ? next - 1 : start;
    rest.copyWithin(end, from, next);
    end += next - from;
    start = next;
  }
  return end > line ? rest.slice(0, end) : undefined;
}
