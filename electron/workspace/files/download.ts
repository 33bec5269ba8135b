import { type CallResult, offline } from '#shared/http/call.ts';
import { honouringRetryAfter } from '#shared/http/retry-after.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { FileSource, TransferProgress } from '#shared/outbox/files.ts';
import { success } from '#shared/result.ts';
import { readLinkAt, requestDownloadLink } from '#shared/worklyn/files-client.ts';
import type { Fetch } from '../../services.ts';
import { diskFailure, writeStream } from './disk.ts';
import { TRANSFER_IDLE_MS } from './upload.ts';

export interface DownloadOptions {
  /** Asks for the signed link. */
  transport: Transport;
  /** Follows the signed link, and holds no credentials. */
  fetch: Fetch;
  signal: AbortSignal;
  onProgress(progress: TransferProgress): void;
}

/** Streams a file's bytes to `path`. */
export async function downloadFile(
  { id, linkUrl }: FileSource,
  path: string,
  { transport, fetch, signal, onProgress }: DownloadOptions,
): Promise<CallResult<undefined>> {
  const link = await (linkUrl ? readLinkAt(transport, linkUrl, signal) : requestDownloadLink(transport, id, signal));
  if (!link.ok) return link;
  const request = new AbortController();
  const watchdog = setTimeout(() => request.abort(new Error('the file store went silent')), TRANSFER_IDLE_MS);
  try {
    const response = await honouringRetryAfter(`${new URL(link.value).origin} download`, () =>
      fetch(link.value, { signal: AbortSignal.any([signal, request.signal]) }),
    );
    if (!response.ok) return offline(`the file store answered with status ${response.status}`);
    const total = Number(response.headers.get('content-length')) || undefined;
    async function* watched(): AsyncGenerator<Uint8Array> {
      let done = 0;
      for await (const chunk of response.body ?? []) {
        watchdog.refresh();
        done += chunk.length;
        onProgress({ direction: 'down', done, total });
        yield chunk;
      }
    }
    await writeStream(path, watched());
    return success();
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).syscall ? diskFailure(thrown) : offline(thrown);
  } finally {
    clearTimeout(watchdog);
    // Only an abort makes Chromium close the socket of a body that was not read to its end.
    request.abort();
  }
}
