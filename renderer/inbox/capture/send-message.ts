import { stageAndQueue } from '#renderer/files/stage.ts';
import { call } from '#shared/ipc/client.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import { checkMessage, type DraftMessage } from '#shared/outbox/message.ts';
import type { Result } from '#shared/result.ts';

/** Queues a `POST /message`. It is on disk, files and all, when this succeeds. */
export async function sendMessage(
  workspaceId: string,
  message: Omit<DraftMessage, 'attachments'>,
  files: File[],
  onProgress: (progress: TransferProgress) => void,
): Promise<Result> {
  const checked = checkMessage({ ...message, attachments: files });
  if (!checked.ok) return checked;
  return stageAndQueue(workspaceId, files, onProgress, (attachments) =>
    call('outbox.queueMessage', { workspaceId, key: crypto.randomUUID(), message: { ...message, attachments } }),
  );
}
