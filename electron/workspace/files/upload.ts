import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { getCACertificates } from 'node:tls';
import { type CallResult, offline } from '#shared/http/call.ts';
import { noteRetryAfter, reasonToWait } from '#shared/http/retry-after.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import { failure, success } from '#shared/result.ts';

export const TRANSFER_IDLE_MS = 60_000;

export interface UploadRequest {
  id: string;
  path: string;
  /** A signed link. It is sent no credentials. */
  url: string;
  type: string | undefined;
  signal: AbortSignal;
}
export type Upload = (request: UploadRequest) => Promise<CallResult<undefined>>;

/** `rule` is the system's answer in PAC form, such as `PROXY proxy.example:3128; DIRECT`. */
function agentFor(isSecure: boolean, rule: string): http.Agent {
  const [, kind, host] = rule.match(/^(PROXY|HTTPS) ([^;\s]+)/) ?? [];
  const proxy = host && `${kind === 'HTTPS' ? 'https' : 'http'}://${host}`;
  const proxyEnv = proxy ? { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } : undefined;
  if (!isSecure) return new http.Agent({ proxyEnv });
  return new https.Agent({ proxyEnv, ca: [...getCACertificates('default'), ...getCACertificates('system')] });
}

function outcomeOf(status: number): CallResult<undefined> {
  if (status >= 200 && status < 300) return success();
  if (status === 413) return failure('tooLarge', 'The file is larger than the server takes.');
  const answer = `the file store answered with status ${status}`;
  if (status >= 500 || status === 408 || status === 429) return offline(answer);
  // No `status` is passed on, since a bucket's 401 says nothing about the account.
  return failure(status === 403 ? 'expired' : 'refused', `The upload failed: ${answer}.`);
}

/**
 * Streams a file to a bucket. Buckets want a Content-Length, and Chromium sends one only after it has buffered the
 * whole body, so this is the one request that goes through Node, with the system's proxy and certificates.
 */
export async function putFile(
  { path, url, type, signal }: UploadRequest,
  proxyRule: string,
  onProgress: (progress: TransferProgress) => void,
): Promise<CallResult<undefined>> {
  const kind = `${new URL(url).origin} upload`;
  const reason = reasonToWait(kind);
  if (reason) return failure('offline', reason);
  const { size: total } = await stat(path);
  const isSecure = new URL(url).protocol === 'https:';
  const agent = agentFor(isSecure, proxyRule);
  const headers = { 'content-length': total, 'content-type': type || 'application/octet-stream' };
  const request = (isSecure ? https : http).request(url, {
    method: 'PUT',
    headers,
    agent,
    signal,
    timeout: TRANSFER_IDLE_MS,
  });
  const bytes = createReadStream(path);
  try {
    return await new Promise((resolve) => {
      request.on('response', ({ statusCode = 0, headers }) => {
        if (statusCode >= 400) noteRetryAfter(kind, headers['retry-after'], headers.date);
        resolve(outcomeOf(statusCode));
      });
      request.on('timeout', () => resolve(offline('the file store went silent')));
      request.on('error', (error) => resolve(offline(error)));
      bytes.on('error', (error) => resolve(failure('disk', `The file cannot be read (${error.message}).`)));
      bytes.on('data', () => onProgress({ direction: 'up', done: bytes.bytesRead, total }));
      bytes.pipe(request);
    });
  } finally {
    bytes.destroy();
    request.destroy();
    agent.destroy();
  }
}
