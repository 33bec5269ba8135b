import { attempt } from 'es-toolkit';
import { failure, type Result, success } from '#shared/result.ts';

/** The token of a pasted link, or a pasted token. A link for another server is never shown to this one. */
export function readInvite(pasted: string, serverUrl: string): Result<string> {
  const text = pasted.trim().replace(/^<(.*)>$/, '$1');
  if (/^[\w-][\w.~-]*$/.test(text)) return success(text);
  const server = new URL(serverUrl);
  const link = URL.parse(text.includes('://') ? text : `${server.protocol}//${text}`);
  const [, token] = attempt(() => decodeURIComponent(link?.pathname.match(/\/s\/([^/]+)\/*$/)?.[1] ?? ''));
  if (!link || !token) return failure('notAnInvite', 'That is not an invite link. One ends in /s/ and a code.');
  if (link.host === server.host) return success(token);
  return failure('otherServer', `That invite is for ${link.host}. Switch to a workspace on that server to accept it.`);
}
