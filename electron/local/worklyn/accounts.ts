import type { MiddlewareHandler } from 'hono';
import { getCookie } from 'hono/cookie';
import { bearerToken, digest } from '../http/guard.ts';
import type { Backend, SignedIn } from './backend.ts';
import { Refusal } from './refusal.ts';

export interface Account {
  userId: string;
  token: string;
}

/** Adds the account, or gives it a new token. */
export function saveAccount({ database }: Backend, { userId, token }: Account): void {
  database.run(
    'INSERT INTO accounts (id, tokenDigest) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET tokenDigest = excluded.tokenDigest',
    userId,
    digest(token),
  );
}

export function hasAccount({ database }: Backend, userId: string): boolean {
  return database.get('SELECT 1 FROM accounts WHERE id = ?', userId) !== undefined;
}

/** The token alone names the account, as a bearer token or as the session cookie; any `X-App-Id` will do. */
export function requireSignIn({ database }: Backend): MiddlewareHandler<SignedIn> {
  return (context, next) => {
    const token = bearerToken(context) ?? getCookie(context, 'id');
    if (!token) throw new Refusal('unauthorised', 'Send a token, as "Authorization: Bearer <token>".');
    const account = database.get<{ id: string }>('SELECT id FROM accounts WHERE tokenDigest = ?', digest(token));
    if (!account) throw new Refusal('unauthorised', 'That token does not belong to this workspace.');
    context.set('account', account.id);
    return next();
  };
}
