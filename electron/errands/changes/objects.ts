import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { oidOf } from './entries.ts';
import type { Git } from './git.ts';

// Contents are git blobs, in object folders of the app's own. They are exact bytes: no filter ever sees them.

const CHUNK_BYTES = 2 ** 20;
const QUICK_PACKING = { 'pack.compression': '1', 'fastimport.unpackLimit': '0', 'pack.window': '0' };

async function* asImportStream(contents: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const bytes of contents) {
    parts.push(Buffer.from(`blob\ndata ${bytes.length}\n`), bytes);
    size += bytes.length;
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(parts);
    [parts, size] = [[], 0];
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

/** They are on disk, in one pack, when this resolves. */
export async function storeContents(git: Git, into: string, contents: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
  mkdirSync(join(into, 'pack'), { recursive: true, mode: 0o700 });
  const chunks = asImportStream(contents);
  const first = await chunks.next();
  if (first.done) return;
  async function* all(): AsyncGenerator<Buffer> {
    yield first.value;
    yield* chunks;
    yield Buffer.from('done\n');
  }
  const input = Readable.from(all(), { objectMode: false });
  await git(['fast-import', '--quiet', '--done', '--depth=0'], { objects: [into], input, settings: QUICK_PACKING });
}

export async function copyContents(git: Git, oids: string[], from: string[], into: string): Promise<void> {
  mkdirSync(join(into, 'pack'), { recursive: true, mode: 0o700 });
  if (oids.length === 0) return;
  const options = { objects: [into, ...from], input: `${oids.join('\n')}\n`, settings: QUICK_PACKING };
  await git(['pack-objects', '--quiet', join(into, 'pack', 'pack')], options);
}

/** Throws unless each is exactly what was stored. */
export async function readContents(git: Git, oids: string[], objects: string[]): Promise<Buffer[]> {
  if (oids.length === 0) return [];
  const output = await git(['cat-file', '--batch=%(objectsize)'], { objects, input: `${oids.join('\n')}\n` });
  let position = 0;
  return oids.map((oid) => {
    const start = output.indexOf('\n', position) + 1;
    const bytes = output.subarray(start, start + Number(output.toString('latin1', position, start)));
    if (oidOf(bytes) !== oid) throw new Error('The snapshot is damaged: a stored file is missing or has changed.');
    position = start + bytes.length + 1;
    return bytes;
  });
}
