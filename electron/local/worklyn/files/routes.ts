import { createReadStream, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { atomIdSchema } from '#shared/worklyn/atom.ts';
import { readableAtom, writableAtom } from '../atoms/access.ts';
import { atomOf, findRow } from '../atoms/store.ts';
import type { Backend, SignedIn } from '../backend.ts';
import { ownUrl } from '../pages.ts';
import { checked, Refusal } from '../refusal.ts';
import { checkFileSize, checkSignature, fileOf, keyOf, putObject, signedPath } from './bucket.ts';

export function fileRoutes(backend: Backend): Hono<SignedIn> {
  const { database, limits } = backend;
  const app = new Hono<SignedIn>();

  app.post('/:id', (context) => {
    const { account } = context.var;
    const id = checked(context.req.param('id'), atomIdSchema);
    const nearest = findRow(database, id) ? id : context.req.query('parent');
    const key = keyOf(nearest === undefined ? account : writableAtom(backend, account, nearest).owner, id);
    return context.json({ key, url: ownUrl(context, signedPath(backend, 'PUT', key, limits.uploadLinkMs)) });
  });

  app.get('/:id', (context) => {
    const row = readableAtom(backend, context.var.account, checked(context.req.param('id'), atomIdSchema));
    if (atomOf(row).metadata?.stored !== true) throw new Refusal('notFound', 'This item has no uploaded file.');
    const path = signedPath(backend, 'GET', keyOf(row.owner, row.id), limits.downloadLinkMs);
    return context.json({ url: ownUrl(context, path) });
  });

  return app;
}

/** What signed links lead to. The signature stands in for a token. */
export function bucketRoutes(backend: Backend): Hono {
  const app = new Hono();

  function signedKey(context: Context, method: string): string {
    const { owner = '', id = '' } = context.req.param();
    const key = keyOf(owner, id);
    checkSignature(backend, method, key, context.req.query());
    return key;
  }

  app.put('/:owner/:id', async (context) => {
    const key = signedKey(context, 'PUT');
    checkFileSize(backend, Number(context.req.header('content-length') ?? 0));
    await putObject(backend, key, context.req.raw.body ?? []);
    return context.body(null);
  });

  app.get('/:owner/:id', (context) => {
    const file = fileOf(backend, signedKey(context, 'GET'));
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) throw new Refusal('notFound', 'No bytes were uploaded for this file.');
    // Never a type that a browser would run on this origin.
    const headers = { 'content-type': 'application/octet-stream', 'content-length': String(size) };
    if (context.req.method === 'HEAD') return context.body(null, 200, headers);
    return context.body(Readable.toWeb(createReadStream(file)) as ReadableStream, 200, headers);
  });

  return app;
}
