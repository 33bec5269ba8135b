import { z } from 'zod';
import { type CallResult, callJson } from '../http/call.ts';
import { route, type Transport } from '../http/transport.ts';
import { failure } from '../result.ts';

const signedUrl = z.url({ protocol: /^https?$/ });
const uploadLinkSchema = z.object({ key: z.string(), url: signedUrl });
const downloadLinkSchema = z.object({ url: signedUrl }).transform(({ url }) => url);

/** `url` takes a PUT for 15 minutes, and must never be sent the account's credentials. */
export type UploadLink = z.infer<typeof uploadLinkSchema>;

/** `parent` is the nearest ancestor that the server holds, for an atom that it does not hold yet. */
export function requestUploadLink(
  transport: Transport,
  id: string,
  parent?: string,
  signal?: AbortSignal,
): Promise<CallResult<UploadLink>> {
  return callJson(transport, route`/files/${id}`, uploadLinkSchema, { method: 'POST', query: { parent }, signal });
}

/** The link is good for 5 minutes, and must never be sent the account's credentials. */
export function requestDownloadLink(
  transport: Transport,
  id: string,
  signal?: AbortSignal,
): Promise<CallResult<string>> {
  return callJson(transport, route`/files/${id}`, downloadLinkSchema, { signal });
}

/** For an inbox message's `htmlUrl` or `file.url`. Only the path is used, so credentials stay with their own server. */
export async function readLinkAt(transport: Transport, url: string, signal?: AbortSignal): Promise<CallResult<string>> {
  const address = URL.parse(url, 'http://server');
  if (!address) return failure('malformed', 'The message names its file by an address that cannot be read.');
  // A server behind a path prefix repeats that prefix, which the transport adds again.
  const path = address.pathname.slice(Math.max(0, address.pathname.lastIndexOf('/files/')));
  return callJson(transport, path + address.search, downloadLinkSchema, { signal });
}

/** An upload's object URL, as a message's attachment names it: the signed link without its signature. */
export function objectUrl({ url }: UploadLink): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}
