import { existsSync, openAsBlob } from 'node:fs';
import type { Transport } from '#shared/http/transport.ts';

/** Answers `bytesPath`. The type is never the file's own claim: the page decides how to show the bytes. */
export function serveFiles(pathOf: (id: string) => string): Transport {
  return async (address) => {
    const { pathname, searchParams } = new URL(address, 'http://files');
    const path = pathOf(searchParams.get('id') ?? '');
    if (!existsSync(path)) return new Response(null, { status: 404 });
    const type = pathname === '/page' ? 'text/html; charset=utf-8' : 'application/octet-stream';
    return new Response(await openAsBlob(path), { headers: { 'content-type': type } });
  };
}
