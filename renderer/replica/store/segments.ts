import type { Atom } from '#shared/worklyn/atom.ts';

/** IndexedDB charges by the record, so atoms share one: a line of JSON each, at a place that their serial gives. */
export const SEGMENT_SIZE = 16;

const NEWLINE = 10;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const segmentOf = (serial: number): number => Math.floor(serial / SEGMENT_SIZE);

export function packSegment(atoms: readonly (Atom | undefined)[]): Uint8Array {
  return encoder.encode(`${atoms.map((atom) => (atom ? JSON.stringify(atom) : '')).join('\n')}\n`);
}

/** Decodes only the line that is asked for. It throws when that line is wiped or damaged. */
export function unpackAtom(segment: Uint8Array, serial: number): Atom {
  let start = 0;
  for (let line = serial % SEGMENT_SIZE; line > 0; line--) start = segment.indexOf(NEWLINE, start) + 1;
  return JSON.parse(decoder.decode(segment.subarray(start, segment.indexOf(NEWLINE, start))));
}

/** Empties lines and moves none, so that no serial ever changes. `undefined` when nothing is left. */
export function wipeLines(segment: Uint8Array, serials: readonly number[]): Uint8Array | undefined {
  const lines = decoder.decode(segment).split('\n');
  for (const serial of serials) lines[serial % SEGMENT_SIZE] = '';
  return lines.some(Boolean) ? encoder.encode(lines.join('\n')) : undefined;
}
