import { lstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Pace } from '../pace.ts';
import { type Row, stampOf } from './rows.ts';

// `git ls-files --debug` prints the same facts, but several times slower. The layout is in gitformat-index(5).
const HEADER_BYTES = 12;
const AT = { ctime: 0, mtime: 8, mode: 24, size: 36, oid: 40, flags: 60, name: 62 };
const HAS_MORE_FLAGS = 0x4000;

/** Version 4 stores each name as a number of bytes to drop from the one before, and a new ending. */
function readDropped(bytes: Buffer, start: number): [dropped: number, next: number] {
  let at = start;
  let value = bytes.readUInt8(at) & 0x7f;
  while (bytes.readUInt8(at++) & 0x80) value = ((value + 1) << 7) | (bytes.readUInt8(at) & 0x7f);
  return [value, at];
}

/** What git last saw of each tracked file. An entry that git itself would not trust gets no stamp. */
export async function readGitIndex(file: string, pace: Pace): Promise<Row[]> {
  const facts = lstatSync(file, { throwIfNoEntry: false });
  if (!facts?.isFile()) return [];
  const bytes = await readFile(file);
  const version = bytes.readUInt32BE(4);
  const timeAt = (at: number): number => bytes.readUInt32BE(at) * 1000 + bytes.readUInt32BE(at + 4) / 1e6;
  const rows: Row[] = [];
  let name: Buffer = Buffer.alloc(0);
  for (let at = HEADER_BYTES, left = bytes.readUInt32BE(8); left > 0; left--) {
    const nameAt = at + AT.name + (bytes.readUInt16BE(at + AT.flags) & HAS_MORE_FLAGS ? 2 : 0);
    const [dropped, start] = version === 4 ? readDropped(bytes, nameAt) : [0, nameAt];
    const end = bytes.indexOf(0, start);
    if (end < 0) throw new Error('The index is cut short.');
    if (version === 4) name = Buffer.concat([name.subarray(0, name.length - dropped), bytes.subarray(start, end)]);
    const times = { ctimeMs: timeAt(at + AT.ctime), mtimeMs: timeAt(at + AT.mtime) };
    rows.push([
      version === 4 ? name.toString() : bytes.toString('utf8', start, end),
      bytes.readUInt32BE(at + AT.mode),
      bytes.readUInt32BE(at + AT.size),
      times.ctimeMs < facts.mtimeMs ? stampOf(times) : 0,
      bytes.toString('hex', at + AT.oid, at + AT.flags),
    ]);
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
    if (left % 512 === 0 && pace.isDue()) await pace.rest();
  }
  return rows;
}
