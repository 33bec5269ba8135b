import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { app, protocol } from 'electron';
import mime from 'mime/lite';
import { RELAY_PREFIX } from '#shared/http/relay.ts';

const SCHEME = 'companion';

/** IndexedDB is kept under this origin: renaming it would orphan every replica. */
export const APP_ORIGIN = `${SCHEME}://app`;

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' blob: data:",
  "media-src 'self' blob:",
  "connect-src 'self'",
  "worker-src 'self'",
  `frame-src ${APP_ORIGIN}${RELAY_PREFIX}`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

export const bundlePath = (...segments: string[]): string => join(app.getAppPath(), 'dist', ...segments);

/** Must run before the app is ready. */
export function registerScheme(): void {
  const privileges = { standard: true, secure: true, supportFetchAPI: true, stream: true, codeCache: true };
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges }]);
}

async function bundledFile(pathname: string): Promise<Response> {
  try {
    // The path is left percent-encoded, so nothing in it can climb out of the bundle.
    const bytes = await readFile(bundlePath('renderer', pathname));
    const type = mime.getType(pathname) ?? 'application/octet-stream';
    return new Response(bytes, {
      headers: { 'content-type': type, 'content-security-policy': CONTENT_SECURITY_POLICY },
    });
  } catch {
    return new Response(null, { status: 404 });
  }
}

export function serveApp(answerRelayed: (request: Request) => Promise<Response>): void {
  protocol.handle(SCHEME, (request) => {
    if (!request.url.startsWith(`${APP_ORIGIN}/`)) return new Response(null, { status: 404 });
    const { pathname } = new URL(request.url);
    return pathname.startsWith(RELAY_PREFIX) ? answerRelayed(request) : bundledFile(pathname);
  });
}
