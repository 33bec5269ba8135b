import { createHmac, randomUUID } from 'node:crypto';
import { createWriteStream, mkdirSync, rmSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { route, withQuery } from '#shared/http/transport.ts';
import { digest } from '../../http/guard.ts';
import type { Backend } from '../backend.ts';
import { Refusal } from '../refusal.ts';

const ARRIVING = 'arriving';

export function keyOf(owner: string, id: string): string {
  return route`${owner}/${id}`;
}

/** Named by digest, so that no id can choose where its bytes land. */
export function fileOf({ bucket }: Backend, key: string): string {
  return join(bucket.folder, digest(key));
}

/** Makes the bucket's folder, and clears the uploads that a crash cut short. */
export function prepareBucket({ bucket }: Backend): void {
  rmSync(join(bucket.folder, ARRIVING), { recursive: true, force: true });
  mkdirSync(join(bucket.folder, ARRIVING), { recursive: true, mode: 0o700 });
}

function sign({ bucket }: Backend, method: string, key: string, expires: string): string {
  return createHmac('sha256', bucket.secret).update(`${method} ${key} ${expires}`).digest('hex');
}

export function signedPath(backend: Backend, method: 'GET' | 'PUT', key: string, lifetimeMs: number): string {
  const expires = String(backend.now() + lifetimeMs);
  return withQuery(`/bucket/${key}`, { expires, signature: sign(backend, method, key, expires) });
}

export function checkSignature(backend: Backend, method: string, key: string, query: Record<string, string>): void {
  const { expires = '', signature = '' } = query;
  if (digest(signature) !== digest(sign(backend, method, key, expires))) {
    throw new Refusal('forbidden', 'This link is not signed for that request.');
  }
  if (Number(expires) < backend.now()) throw new Refusal('forbidden', 'This link has expired. Ask for a new one.');
}

export function checkFileSize({ limits }: Backend, bytes: number): void {
  if (bytes > limits.fileBytes)
    throw new Refusal('tooLarge', `A file can be at most ${limits.fileBytes / 2 ** 20} MiB.`);
}

/** The object appears whole or not at all. */
export async function putObject(
  backend: Backend,
  key: string,
  chunks: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<void> {
  const arriving = join(backend.bucket.folder, ARRIVING, randomUUID());
  async function* limited(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      checkFileSize(backend, bytes);
      yield chunk;
    }
  }
  try {
    await pipeline(limited, createWriteStream(arriving, { mode: 0o600, flush: true }));
    await rename(arriving, fileOf(backend, key));
  } finally {
    await rm(arriving, { force: true });
  }
}
