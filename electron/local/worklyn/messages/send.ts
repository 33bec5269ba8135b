import { randomUUID } from 'node:crypto';
import { linkSync, rmSync, statSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import mime from 'mime/lite';
import type { MessageRequest } from '#shared/worklyn/message.ts';
import { digest } from '../../http/guard.ts';
import { findRow } from '../atoms/store.ts';
import { writeAtom } from '../atoms/write.ts';
import type { Backend } from '../backend.ts';
import { fileOf, keyOf } from '../files/bucket.ts';
import { Refusal } from '../refusal.ts';
import { resolveRecipients, type Sender } from './recipients.ts';
import { openThread } from './threads.ts';

type Attachment = NonNullable<MessageRequest['attachment']>[number];

interface Bytes {
  size: number;
  saveAs(file: string): void;
}

function bytesOf({ backend, account }: Sender, { name, data, url = '' }: Attachment): Bytes {
  if (data !== undefined) {
    const bytes = Buffer.from(data, 'base64');
    return { size: bytes.length, saveAs: (file) => writeFileSync(file, bytes, { mode: 0o600 }) };
  }
  // The origin is not compared, since this server's port can change between an upload and its message.
  const key = new URL(url).pathname.match(/^\/bucket\/([^/]+\/[^/]+)$/)?.[1];
  if (!key) throw new Refusal('invalid', `The url of "${name}" is not that of an upload.`);
  if (!key.startsWith(keyOf(account, ''))) throw new Refusal('forbidden', `"${name}" is not your own upload.`);
  const upload = fileOf(backend, key);
  const size = statSync(upload, { throwIfNoEntry: false })?.size;
  if (size === undefined) throw new Refusal('notFound', `No bytes were uploaded for "${name}".`);
  return {
    size,
    saveAs(file) {
      rmSync(file, { force: true });
      linkSync(upload, file);
    },
  };
}

/** Writes a file of the thread and a message that shows it. Gives the step that stores its bytes. */
function attach(sender: Sender, parent: string, attachment: Attachment, index: number): () => void {
  const { name } = attachment;
  const { size, saveAs } = bytesOf(sender, attachment);
  const mimeType = attachment.type ?? mime.getType(name) ?? 'application/octet-stream';
  const { id, ownerId } = sender.write({
    id: sender.idFor(`file ${index}`),
    type: mimeType.match(/^(image|video)\//)?.[1] ?? 'file',
    set: { parent, name, 'metadata.mimeType': mimeType, 'metadata.size': size, 'metadata.stored': true },
  });
  sender.write({ id: sender.idFor(`file message ${index}`), type: 'message', set: { parent, 'refs.file': id } });
  return () => saveAs(fileOf(sender.backend, keyOf(ownerId, id)));
}

/** Saves a message as `learn`, and gives the id of its thread. Nothing leaves this computer. */
export function sendMessage(
  backend: Backend,
  account: string,
  request: MessageRequest,
  key: string = randomUUID(),
): string {
  const sender: Sender = {
    backend,
    account,
    idFor: (purpose) => digest(JSON.stringify([account, key, purpose])).slice(0, 32),
    write: (edit) => writeAtom(backend, { account }, edit).atom,
  };
  const id = sender.idFor('message');
  const earlier = findRow(backend.database, id);
  if (earlier) return earlier.parent ?? id;
  return backend.database.transaction(() => {
    const parent = openThread(sender, request.subject?.trim(), resolveRecipients(sender, [request.to ?? []].flat()));
    sender.write({ id, type: 'message', set: { parent, content: request.message, 'metadata.intent': 'learn' } });
    const stores = (request.attachment ?? []).map((attachment, index) => attach(sender, parent, attachment, index));
    // Last, when nothing is left that could refuse the message.
    for (const store of stores) store();
    return parent;
  });
}
