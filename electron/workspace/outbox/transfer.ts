import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { type CallFailure, type CallResult, isTemporary } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { toRequest } from '#shared/outbox/message.ts';
import { failure, success } from '#shared/result.ts';
import { objectUrl, requestUploadLink } from '#shared/worklyn/files-client.ts';
import { MESSAGE_LIMITS, type MessageRequest } from '#shared/worklyn/message.ts';
import { sendMessage } from '#shared/worklyn/message-client.ts';
import type { Staging } from '../files/staging.ts';
import type { Upload } from '../files/upload.ts';
import { type EditItem, type Item, isTransfer, type MessageItem, stagedIdsOf, textOf } from './item.ts';
import type { LaneOptions } from './lane.ts';
import { stalledBy } from './push.ts';
import { standings } from './standing.ts';
import type { OutboxStore } from './store.ts';

export interface TransferOptions {
  store: OutboxStore;
  staging: Staging;
  transport: Transport;
  upload: Upload;
  signal: AbortSignal;
}

type Outcome = Promise<CallResult<undefined>>;

/** Its status is that of a fault, but the server has written the message and given its last word. */
const isFinal = (fault: CallFailure): boolean => fault.code === 'sandboxUnavailable' || !isTemporary(fault);

/** Each try asks for a new link, and one that is refused as expired is replaced once. Gives the object's URL. */
async function putBytes(
  options: TransferOptions,
  file: { id: string; stagedId: string; type: string | undefined; parent?: string },
  isSecondLink = false,
): Promise<CallResult<string>> {
  const { staging, transport, upload, signal } = options;
  const link = await requestUploadLink(transport, file.id, file.parent, signal);
  if (!link.ok) return link;
  const put = await upload({ ...file, path: staging.pathOf(file.stagedId), url: link.value.url, signal });
  if (put.ok) return success(objectUrl(link.value));
  return put.code === 'expired' && !isSecondLink ? putBytes(options, file, true) : put;
}

/** Its parent has settled by now, so that is the nearest ancestor which the server holds. */
async function uploadForAtom(options: TransferOptions, item: EditItem): Outcome {
  const { patch, stagedId = '' } = item;
  const file = { id: patch.id, stagedId, type: textOf(patch, 'metadata.mimeType'), parent: textOf(patch, 'parent') };
  const put = await putBytes(options, file);
  if (!put.ok) return put;
  const stored = { ...item, patch: { ...patch, set: { ...patch.set, 'metadata.stored': true } } };
  const { queue } = options.store;
  if (queue.isCurrent(item)) queue.write((writer) => writer.put(stored));
  return success();
}

/** A step uploads one large attachment or, when none is left, sends the message. */
async function deliverMessage(options: TransferOptions, item: MessageItem): Outcome {
  const { store, staging, transport, signal } = options;
  const { queue } = store;
  const attachments: MessageRequest['attachment'] = [];
  // One allowance for all of them keeps the request small, whatever the number of files.
  let inlineBytesLeft: number = MESSAGE_LIMITS.inlineBytes;
  for (const { stagedId, name, type } of item.message.attachments) {
    const path = staging.pathOf(stagedId);
    const described = { name, type: type || undefined };
    const { size } = await stat(path);
    const url = item.uploaded[stagedId];
    if (url) {
      attachments.push({ ...described, url });
    } else if (size <= inlineBytesLeft) {
      inlineBytesLeft -= size;
      attachments.push({ ...described, data: await readFile(path, 'base64') });
    } else {
      const put = await putBytes(options, { id: stagedId, stagedId, type: described.type });
      if (!put.ok) return put;
      const uploaded = { ...item.uploaded, [stagedId]: put.value };
      if (queue.isCurrent(item)) queue.write((writer) => writer.put({ ...item, uploaded }));
      return success();
    }
  }
  const answer = await sendMessage(transport, toRequest(item.message, attachments), item.key, signal);
  if (!answer.ok) return answer;
  const { id: threadId, results } = answer.value;
  queue.write((writer) => {
    writer.remove(item);
    store.rememberSent({ key: item.key, text: item.message.text, sentAt: Date.now(), threadId, results });
  });
  return success();
}

async function transfer(options: TransferOptions, item: Item): Outcome {
  if (!stagedIdsOf(item).every((id) => existsSync(options.staging.pathOf(id)))) {
    return failure('notFound', 'Its file is no longer on this computer. Attach it again.');
  }
  return item.kind === 'edit' ? uploadForAtom(options, item) : deliverMessage(options, item);
}

/** Each call moves one upload or message on. Discarding it ends its request. */
export function createTransferStep(options: TransferOptions): LaneOptions['step'] {
  const { queue } = options.store;
  return async (resting) => {
    if (queue.tally.transfers === 0) return 'idle';
    const [item] =
      standings(queue.items.values(), resting).find(([next, standing]) => standing === 'ready' && isTransfer(next)) ??
      [];
    if (!item) return 'idle';

    const discarded = new AbortController();
    const stopWatching = queue.onChange(() => queue.items.has(item.key) || discarded.abort());
    const signal = AbortSignal.any([options.signal, discarded.signal]);
    const outcome = await transfer({ ...options, signal }, item).finally(stopWatching);
    if (outcome.ok || !queue.isCurrent(item)) return 'progressed';
    if (!isFinal(outcome)) {
      resting.add(item.key);
      return stalledBy(outcome);
    }
    queue.write((writer) => writer.put({ ...item, refusal: { reason: outcome.error } }));
    return 'progressed';
  };
}
