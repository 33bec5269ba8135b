import { Hono } from 'hono';
import { html } from 'hono/html';
import { z } from 'zod';
import { digest, newToken } from '../http/guard.ts';
import { isListed, writableAtom } from './atoms/access.ts';
import { setGrant } from './atoms/grants.ts';
import { type AtomRow, atomOf, findRow } from './atoms/store.ts';
import type { Backend, SignedIn } from './backend.ts';
import { htmlPage, itemUrl } from './pages.ts';
import { checked, Refusal, readBody } from './refusal.ts';

const UNAVAILABLE = 'This invite link is unknown, has expired, or has been used. Ask for a new one.';
const inviteSchema = z.strictObject({ atom: z.string() });

/** An invite that this account can accept, or has accepted. */
function findInvite(
  backend: Backend,
  account: string,
  token: string,
): { item: AtomRow; isAccepted: boolean } | undefined {
  const { database, now, limits } = backend;
  const invite = database.get<{ atom: string; acceptedBy: string | null }>(
    'SELECT * FROM invites WHERE tokenDigest = ? AND (acceptedBy = ? OR (acceptedBy IS NULL AND created >= ?))',
    ...[digest(token), account, now() - limits.inviteKeptMs],
  );
  const item = invite && findRow(database, invite.atom);
  return item && isListed(item, now()) ? { item, isAccepted: invite.acceptedBy !== null } : undefined;
}

function accept(backend: Backend, account: string, token: string, item: AtomRow): void {
  const { database } = backend;
  database.transaction(() => {
    database.run('UPDATE invites SET acceptedBy = ? WHERE tokenDigest = ?', account, digest(token));
    // An invite never lowers a role.
    const hasGrant = database.get('SELECT 1 FROM grants WHERE atom = ? AND account = ?', item.id, account);
    if (!hasGrant && item.owner !== account) setGrant(backend, item.id, account, 'viewer');
  });
}

export function inviteRoutes(backend: Backend): Hono<SignedIn> {
  const app = new Hono<SignedIn>();

  app.post('/', async (context) => {
    const { atom } = checked(await readBody(context), inviteSchema);
    const { id } = writableAtom(backend, context.var.account, atom);
    const token = newToken();
    backend.database.run('INSERT INTO invites VALUES (?, ?, ?, NULL)', digest(token), id, backend.now());
    return context.json({ token }, 201);
  });

  app.get('/:token', (context) => {
    const invite = findInvite(backend, context.var.account, context.req.param('token'));
    if (!invite) return htmlPage(context, 'Invitation unavailable', html`<p>${UNAVAILABLE}</p>`, 404);
    if (invite.isAccepted) {
      return htmlPage(
        context,
        'Invitation accepted',
        html`<a href="${itemUrl(context, invite.item.id)}">Open the item</a>`,
      );
    }
    const { name, type } = atomOf(invite.item);
    const offer = html`<form method="post"><button>Accept the invitation</button></form>`;
    return htmlPage(context, `You are invited to view ${name ?? `a ${type}`}`, offer);
  });

  app.post('/:token', (context) => {
    const token = context.req.param('token');
    const invite = findInvite(backend, context.var.account, token);
    if (!invite) throw new Refusal('notFound', UNAVAILABLE);
    if (!invite.isAccepted) accept(backend, context.var.account, token, invite.item);
    return context.redirect(itemUrl(context, invite.item.id));
  });

  return app;
}
