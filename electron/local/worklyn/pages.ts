import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { route } from '#shared/http/transport.ts';

type Markup = ReturnType<typeof html>;

/** An absolute address on this server, as the caller reaches it. */
export function ownUrl(context: Context, path: string): string {
  return new URL(context.req.url).origin + path;
}

/** Where a hosted server would send a browser to see the item. */
export function itemUrl(context: Context, id: string): string {
  return ownUrl(context, route`/open/${id}`);
}

export async function htmlPage(
  context: Context,
  title: string,
  body: Markup,
  status: 200 | 404 = 200,
): Promise<Response> {
  context.header('content-security-policy', "default-src 'none'; form-action 'self'; frame-ancestors 'none'");
  const page = html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" /><meta name="color-scheme" content="light dark" /><title>${title}</title>
      <h1>${title}</h1>
      ${body}
    </html>`;
  return context.html(page, status);
}

/** These need no sign-in, so they say nothing of the item, not even that it exists. */
export function publicPages(): Hono {
  const advice = html`<p>A local workspace has no web site. Its items are in the app on this computer.</p>`;
  return new Hono()
    .get('/c/:id', (context) => context.redirect(itemUrl(context, context.req.param('id'))))
    .get('/open/:id', (context) => htmlPage(context, 'Open it in Worklyn Companion', advice));
}
