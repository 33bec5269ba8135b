import { Hono } from 'hono';
import { z } from 'zod';
import { newToken } from '../http/guard.ts';
import { hasAccount, saveAccount } from './accounts.ts';
import { writableAtom } from './atoms/access.ts';
import { setGrant } from './atoms/grants.ts';
import type { Backend, SignedIn } from './backend.ts';
import { checked, Refusal, readBody } from './refusal.ts';

const newAccountSchema = z.strictObject({
  userId: z
    .string()
    .trim()
    .regex(/^[\w.@-]{1,100}$/, 'Use up to 100 letters, digits, and . _ @ -'),
});
const accessSchema = z.strictObject({
  atom: z.string(),
  userId: z.string().trim(),
  role: z.enum(['viewer', 'editor', 'none']),
});

/** What a hosted Worklyn does outside its API: signing up, and changing who has access. */
export function adminRoutes(backend: Backend, firstAccount: string): Hono<SignedIn> {
  const app = new Hono<SignedIn>();

  app.post('/accounts', async (context) => {
    if (context.var.account !== firstAccount) {
      throw new Refusal('forbidden', "Only the workspace's own account can add another.");
    }
    const { userId } = checked(await readBody(context), newAccountSchema);
    if (hasAccount(backend, userId)) throw new Refusal('nameTaken', `There is already an account named ${userId}.`);
    const account = { userId, token: newToken() };
    saveAccount(backend, account);
    return context.json(account, 201);
  });

  app.put('/access', async (context) => {
    const { atom, userId, role } = checked(await readBody(context), accessSchema);
    const { id, owner } = writableAtom(backend, context.var.account, atom);
    if (!hasAccount(backend, userId)) throw new Refusal('notFound', `There is no account named ${userId}.`);
    if (userId === owner) throw new Refusal('invalid', "The owner's access cannot be changed.");
    setGrant(backend, id, userId, role === 'none' ? undefined : role);
    return context.json({ ok: true });
  });

  return app;
}
