import { openAsBlob } from 'node:fs';
import { lstat, readdir, writeFile } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import mime from 'mime';
import { MAX_UPLOAD_BYTES } from '#shared/irene/wire.ts';
import { resolveInside } from '../../agents/inside-folder.ts';
import { ownSession, refuse } from './requests.ts';
import type { Sessions } from './sessions.ts';

const MAX_LISTED_FILES = 5000;
const MAX_STEM_CHARACTERS = 50;
const FORM_OVERHEAD_BYTES = 64 * 2 ** 10;

const tooLarge = (): never => refuse(413, `A file may hold ${MAX_UPLOAD_BYTES / 2 ** 20} MB at most.`);

/** Nearest first. Links are left out, and so are hidden folders, where agents keep their own state. */
async function listFiles(root: string): Promise<object[]> {
  const paths: string[] = [];
  const prefixes = [''];
  for (const prefix of prefixes) {
    if (paths.length >= MAX_LISTED_FILES) break;
    for (const entry of await readdir(join(root, prefix), { withFileTypes: true }).catch(() => [])) {
      if (entry.isFile()) paths.push(prefix + entry.name);
      if (entry.isDirectory() && !entry.name.startsWith('.')) prefixes.push(`${prefix}${entry.name}/`);
    }
  }
  const described = paths.slice(0, MAX_LISTED_FILES).map(async (path) => {
    const facts = await lstat(join(root, path)).catch(() => undefined);
    return facts ? [{ path, mtime: facts.mtimeMs / 1000, size: facts.size }] : [];
  });
  return (await Promise.all(described)).flat();
}

/** Never overwrites, and takes only the last segment of the name that was sent. Gives the name used. */
async function saveUpload(folder: string, file: File): Promise<string> {
  const cleaned = win32
    .basename(file.name)
    .replace(/[<>:"|?*\p{Cc}]/gu, '_')
    .replace(/[. ]+$/, '');
  const [, whole = '', extension = ''] = /^(.+?)(\.\w{1,16})?$/s.exec(cleaned || 'upload') ?? [];
  const stem = Buffer.byteLength(whole) > 220 ? [...whole].slice(0, MAX_STEM_CHARACTERS).join('') : whole;
  const bytes = await file.bytes();
  for (let copy = 0; ; copy++) {
    const name = `${stem}${copy ? `-${copy}` : ''}${extension}`;
    try {
      await writeFile(join(folder, name), bytes, { flag: 'wx', mode: 0o600, flush: true });
      return name;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    }
  }
}

export function fileRoutes(sessions: Sessions): Hono {
  const idOf = (context: Context): string => ownSession(context, sessions, context.req.query('session_id')).id;

  return new Hono()
    .get('/files', async (context) => context.json({ files: await listFiles(sessions.folderOf(idOf(context))) }))

    .get('/files/raw', async (context) => {
      const file = await resolveInside(sessions.folderOf(idOf(context)), context.req.query('path') ?? '');
      const facts = file ? await lstat(file).catch(() => undefined) : undefined;
      if (!file || !facts?.isFile()) refuse(404, "There is no such file in the session's workspace.");
      return context.body((await openAsBlob(file)).stream(), 200, {
        'content-type': mime.getType(file) ?? 'application/octet-stream',
        'content-length': String(facts.size),
        'content-disposition': 'attachment',
        'x-content-type-options': 'nosniff',
      });
    })

    .post(
      '/files',
      bodyLimit({ maxSize: MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES, onError: tooLarge }),
      async (context) => {
        const id = idOf(context);
        const file = (await context.req.formData().catch(() => undefined))?.get('file');
        if (!(file instanceof File)) refuse(422, 'Send the file as multipart/form-data, in the field `file`.');
        if (file.size > MAX_UPLOAD_BYTES) tooLarge();
        const name = await saveUpload(sessions.folderOf(id), file);
        return context.json({ session_id: id, path: name, name, size: file.size });
      },
    );
}
