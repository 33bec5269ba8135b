import { randomUUID } from 'node:crypto';
import { createWriteStream, readdirSync, rmSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Failure, failure, messageOf } from '#shared/result.ts';

/** The file appears whole and flushed, or not at all. */
export async function writeStream(
  path: string,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  const partial = `${path}.${randomUUID()}.part`;
  try {
    await pipeline(chunks, createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

export function diskFailure(thrown: unknown): Failure<'disk'> {
  const isFull = (thrown as NodeJS.ErrnoException).code === 'ENOSPC';
  return failure('disk', isFull ? 'The disk is full. Free some space, then try again.' : messageOf(thrown));
}

export function removeOthers(folder: string, kept: ReadonlySet<string>): void {
  for (const name of readdirSync(folder)) if (!kept.has(name)) rmSync(join(folder, name), { force: true });
}
