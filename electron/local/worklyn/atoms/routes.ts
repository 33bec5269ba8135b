import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { atomIdSchema } from '#shared/worklyn/atom.ts';
import { MAX_PAGE_SIZE } from '#shared/worklyn/atoms-client.ts';
import { MAX_PATCHES_PER_PUSH, patchSchema } from '#shared/worklyn/patch.ts';
import { formatEvent, type LiveSource, liveStream } from '../../http/live-stream.ts';
import type { Backend, SignedIn } from '../backend.ts';
import { checked, readBody } from '../refusal.ts';
import { readableAtom } from './access.ts';
import { fieldsSchema, presentAtom } from './fields.ts';
import { atomQuerySchema, listAtoms } from './listing.ts';
import { push } from './push.ts';

const deviceSchema = atomIdSchema.optional();
const pushSchema = z.strictObject({
  from: z.enum(['user', 'automation']).optional(),
  device: deviceSchema,
  patches: z.array(patchSchema).max(MAX_PATCHES_PER_PUSH),
});
// "A number past any head" may be past the safe integers too.
const cursorSchema = z.string().regex(/^\d+$/, 'Expected a whole number, 0 or more').transform(Number);
const pullSchema = z.object({ since: cursorSchema.default(0), device: deviceSchema });

function jsonText(context: Context, json: string): Response {
  return context.body(json, 200, { 'content-type': 'application/json' });
}

function pull({ feed }: Backend, account: string, since: number, device?: string): string {
  const { changes, ...rest } = feed.read(account, since, MAX_PAGE_SIZE, device);
  const latest = new Map(changes.map(({ atom, cursor }) => [atom, cursor]));
  const once = changes.filter(({ atom, cursor }) => latest.get(atom) === cursor).map(({ json }) => json);
  return `{"changes":[${once.join(',')}],${JSON.stringify(rest).slice(1)}`;
}

function feedSource({ feed, events, limits }: Backend, account: string, since: number, device?: string): LiveSource {
  let head = since;
  return {
    events,
    topic: `feed:${account}`,
    beatMs: limits.streamBeatMs,
    beat: () => formatEvent('head', JSON.stringify({ head })),
    read() {
      const { changes, cursor, more, reload } = feed.read(account, head, MAX_PAGE_SIZE, device);
      if (reload) return { text: formatEvent('reload', '{}'), again: 'never' };
      head = cursor;
      const text = changes.map((change) => formatEvent('change', change.json, change.cursor)).join('');
      return { text, again: more ? 'now' : 'later' };
    },
  };
}

export function atomRoutes(backend: Backend): Hono<SignedIn> {
  const app = new Hono<SignedIn>();

  app.post('/sync', async (context) => {
    const { device, patches } = checked(await readBody(context), pushSchema);
    return context.json(push(backend, { account: context.var.account, device }, patches));
  });

  app.get('/sync', (context) => {
    const { account } = context.var;
    const { since, device } = checked(context.req.query(), pullSchema);
    if (!context.req.header('accept')?.includes('text/event-stream')) {
      return jsonText(context, pull(backend, account, since, device));
    }
    const lastEventId = checked(context.req.header('last-event-id'), cursorSchema.optional());
    return liveStream(context, feedSource(backend, account, lastEventId ?? since, device));
  });

  app.get('/atoms', (context) =>
    jsonText(context, listAtoms(backend, context.var.account, checked(context.req.query(), atomQuerySchema))),
  );

  app.get('/atoms/:id', (context) => {
    const fields = checked(context.req.query('fields'), fieldsSchema);
    const row = readableAtom(backend, context.var.account, context.req.param('id'));
    const etag = `"${row.updated}-${row.role}"`;
    context.header('etag', etag);
    if (context.req.header('if-none-match')?.includes(etag)) return context.body(null, 304);
    return jsonText(context, presentAtom(row, row.role, fields));
  });

  return app;
}
