import { hash, randomBytes } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/**
 * Keeps web pages out: one that rebinds its own name to loopback sends a foreign `Host`,
 * and one that calls across origins sends a foreign `Origin`.
 */
export function loopbackOnly(refuse: (context: Context, reason: string) => Response): MiddlewareHandler {
  return async (context, next) => {
    const host = context.req.header('host')?.toLowerCase() ?? '';
    const origin = context.req.header('origin');
    if (!LOOPBACK_HOST.test(host)) return refuse(context, 'This server answers only to 127.0.0.1 and localhost.');
    if (origin !== undefined && origin !== `http://${host}`) {
      return refuse(context, 'This server does not answer pages from other origins.');
    }
    return next();
  };
}

export function newToken(): string {
  return randomBytes(32).toString('hex');
}

/** Tokens are stored and compared by digest, so neither a database nor a comparison's timing gives one away. */
export function digest(secret: string): string {
  return hash('sha256', secret);
}

export function bearerToken(context: Context): string | undefined {
  return context.req.header('authorization')?.match(/^bearer\s+(\S+)$/i)?.[1];
}
