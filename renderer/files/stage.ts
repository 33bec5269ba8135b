import { sumBy } from 'es-toolkit';
import { call } from '#shared/ipc/client.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import type { Attachment } from '#shared/outbox/message.ts';
import { failure, type Result, success } from '#shared/result.ts';

const CHUNK_BYTES = 4 * 2 ** 20;

async function readChunk(file: File, start: number): Promise<Result<Uint8Array<ArrayBuffer>>> {
  try {
    return success(new Uint8Array(await file.slice(start, start + CHUNK_BYTES).arrayBuffer()));
  } catch {
    return failure('unreadable', `“${file.name}” cannot be read. It is a folder, or it has been moved or changed.`);
  }
}

/** Copies the files into the outbox a piece at a time, then has `queue` name them. If either fails, none stays. */
export async function stageAndQueue(
  workspaceId: string,
  files: File[],
  onProgress: (progress: TransferProgress) => void,
  queue: (attachments: Attachment[]) => Promise<Result>,
): Promise<Result> {
  const attachments: Attachment[] = [];
  const total = sumBy(files, ({ size }) => size);
  let done = 0;

  async function stageAll(): Promise<Result> {
    for (const file of files) {
      const stagedId = crypto.randomUUID();
      attachments.push({ stagedId, name: file.name, type: file.type });
      for (let start = 0; start === 0 || start < file.size; start += CHUNK_BYTES) {
        onProgress({ direction: 'up', done, total });
        const chunk = await readChunk(file, start);
        if (!chunk.ok) return chunk;
        const staged = await call('files.stage', { workspaceId, stagedId, bytes: chunk.value });
        if (!staged.ok) return staged;
        done += chunk.value.length;
      }
    }
    return queue(attachments);
  }

  const result = await stageAll();
  if (!result.ok) for (const { stagedId } of attachments) await call('files.unstage', { workspaceId, stagedId });
  return result;
}
