import { existsSync, openAsBlob } from 'node:fs';
import type { Transport } from '#shared/http/transport.ts';

const MAX_PAGE_BYTES = 20 * 2 ** 20;

/**
 * The relay's policy forbids scripts and loads, but not a `<link rel="preconnect">`, which would tell a sender that
 * the mail was opened. A frame could hide one behind entities, which a tag's own name cannot use.
 */
function asInertPage(html: string): string {
  return `${html.replace(/<(link|i?frame|base)\b/gi, '<meta')}<base target="_blank">`;
}

/** Answers `bytesPath`. The type is never the file's own claim: the page decides how to show the bytes. */
export function serveFiles(pathOf: (id: string) => string): Transport {
  return async (address) => {
    const { pathname, searchParams } = new URL(address, 'http://files');
    const path = pathOf(searchParams.get('id') ?? '');
    if (!existsSync(path)) return new Response(null, { status: 404 });
    const bytes = await openAsBlob(path);
    if (pathname !== '/page') return new Response(bytes, { headers: { 'content-type': 'application/octet-stream' } });
    const html = await bytes.slice(0, MAX_PAGE_BYTES).text();
    return new Response(asInertPage(html), { headers: { 'content-type': 'text/html; charset=utf-8' } });
  };
}
