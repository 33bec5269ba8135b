import { honouringRetryAfter, kindOf } from '#shared/http/retry-after.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { Fetch } from '../services.ts';
import { isInTheClear } from './address.ts';

const MAX_REDIRECTS = 5;

export interface Endpoint {
  /** With no trailing slash. */
  url: string;
  /** The credentials. */
  headers: Record<string, string>;
  allowPlainHttp?: boolean;
}

/** Only a redirect that repeats the request unchanged, on the same origin, is safe to follow with credentials. */
function safeRedirect(response: Response, from: URL, method: string): URL | undefined {
  const repeats =
    [307, 308].includes(response.status) || (method === 'GET' && [301, 302, 303].includes(response.status));
  const location = response.headers.get('location');
  const target = repeats && location ? URL.parse(location, from.href) : undefined;
  return target?.origin === from.origin ? target : undefined;
}

/** Adds credentials to requests for one server, and lets them reach no other. `endpoint` is read for each request. */
export function createTransport(fetch: Fetch, endpoint: () => Endpoint | Promise<Endpoint>): Transport {
  return async (path, init = {}) => {
    const { url: base, headers: credentials, allowPlainHttp } = await endpoint();
    if (isInTheClear(base) && !allowPlainHttp) throw new Error('plain HTTP is not allowed for this connection');
    if (!path.startsWith('/')) throw new Error('a path must start with a slash');
    const headers = { ...Object.fromEntries(new Headers(init.headers)), ...credentials };
    let url = new URL(base + path);
    const kind = kindOf(JSON.stringify([base, credentials]), init.method ?? 'GET', path);
    for (let redirects = 0; ; redirects++) {
      const response = await honouringRetryAfter(kind, () => fetch(url.href, { ...init, headers, redirect: 'manual' }));
      const next = init.redirect !== 'manual' && safeRedirect(response, url, init.method ?? 'GET');
      if (!next || redirects === MAX_REDIRECTS) return response;
      url = next;
    }
  };
}
