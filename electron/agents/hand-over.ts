import { mkdtemp, writeFile } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { partition } from 'es-toolkit';
import type { AgentMessage, AttachedFile, UserMessage } from './turn.ts';

/** What every model that sees images accepts. Any other image goes as a file. */
const INLINE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MAX_INLINE_BYTES = 3.5 * 2 ** 20;

const isInline = ({ mimeType, bytes }: AttachedFile): boolean =>
  INLINE_TYPES.includes(mimeType) && bytes.length <= MAX_INLINE_BYTES;

async function putIn(folder: string, { name, bytes }: AttachedFile): Promise<string> {
  // The Windows rules cut at both kinds of slash.
  const plainName =
    win32
      .basename(name)
      .replace(/^\.+|[\p{Cc}<>:"|?*@%]/gu, '_')
      .slice(-80) || 'file';
  const path = join(await mkdtemp(join(folder, 'file-')), plainName);
  await writeFile(path, bytes, { flag: 'wx' });
  return path;
}

/** Images go into the message. Other files are put in `folder`, which the agent can read, and the message names them. */
export async function handOver({ text, images = [], files = [] }: UserMessage, folder: string): Promise<AgentMessage> {
  const [inline, others] = partition(files, isInline);
  const paths = await Promise.all(others.map((file) => putIn(folder, file)));
  const attached = inline.map(({ mimeType, bytes }) => ({ mimeType, data: Buffer.from(bytes).toString('base64') }));
  return {
    text: paths.length > 0 ? `${text}\n\nAttached files:\n${paths.map((path) => `- ${path}`).join('\n')}` : text,
    images: images.length + attached.length > 0 ? [...images, ...attached] : undefined,
  };
}
