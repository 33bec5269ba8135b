import { Hono } from 'hono';
import { z } from 'zod';
import { route } from '#shared/http/transport.ts';
import { chatRequestSchema } from '#shared/worklyn/chat.ts';
import { type Assistant, MAX_ASSISTANT_NAME_CHARACTERS, messageRequestSchema } from '#shared/worklyn/message.ts';
import { limitSchema, timeSchema } from '../atoms/listing.ts';
import type { Backend, SignedIn } from '../backend.ts';
import { itemUrl, ownUrl } from '../pages.ts';
import { checked, Refusal, readBody } from '../refusal.ts';
import { readInbox, textOrNull } from './inbox.ts';
import { findAssistant } from './recipients.ts';
import { sendMessage } from './send.ts';

const newAssistantSchema = z.object({ name: z.string().max(MAX_ASSISTANT_NAME_CHARACTERS).optional() });
const inboxQuerySchema = z.object({ limit: limitSchema, before: timeSchema });

function assistantOf(backend: Backend, account: string): Assistant | undefined {
  const atom = findAssistant(backend, account);
  return atom && { id: atom.id, name: atom.name ?? '', email: textOrNull(atom.metadata?.email), created: false };
}

export function messageRoutes(backend: Backend): Hono<SignedIn> {
  const app = new Hono<SignedIn>();

  app.post('/message', async (context) => {
    const request = checked(await readBody(context), messageRequestSchema, 'tooLarge');
    const id = sendMessage(backend, context.var.account, request, context.req.header('idempotency-key') || undefined);
    return context.json({ id, link: itemUrl(context, id) });
  });

  app.get('/assistant', (context) => {
    const assistant = assistantOf(backend, context.var.account);
    if (!assistant) throw new Refusal('notFound', 'This account has no assistant.');
    return context.json(assistant);
  });

  app.post('/assistant', async (context) => {
    checked(await readBody(context), newAssistantSchema);
    const assistant = assistantOf(backend, context.var.account);
    if (!assistant?.email)
      throw new Refusal('busy', 'The local workspace has no mail server, so it cannot make a mailbox.');
    return context.json(assistant);
  });

  app.get('/inbox', (context) => {
    const query = checked(context.req.query(), inboxQuerySchema);
    const fileUrl = (id: string): string => ownUrl(context, route`/files/${id}`);
    return context.json(readInbox(backend, context.var.account, { ...query, fileUrl }));
  });

  app.post('/chat', async (context) => {
    checked(await readBody(context), chatRequestSchema);
    const error = 'Chat needs a Worklyn account on the pro plan. The local workspace has no models.';
    return context.json({ ok: false, error }, 402);
  });

  return app;
}
