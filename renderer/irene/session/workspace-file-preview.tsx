import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { FilePreview, MAX_PREVIEW_BYTES } from '#renderer/files/file-preview.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { clientFor } from '../data/client.ts';

/** No listing gives a size, so the limit is kept while reading. */
async function readBytes({ agentId, sessionId }: SessionRef, path: string): Promise<Blob> {
  const download = await clientFor(agentId).download(sessionId, path);
  if (!download.ok) throw new Error(download.error);
  const pieces: BlobPart[] = [];
  let size = 0;
  for await (const piece of download.value.body ?? []) {
    size += piece.length;
    if (size > MAX_PREVIEW_BYTES) throw new Error('This file is too large to preview. Save it to open it.');
    pieces.push(piece);
  }
  return new Blob(pieces);
}

export function WorkspaceFilePreview({ session, path }: { session: SessionRef; path: string }): ReactNode {
  const { value: bytes, error } = useRead(['irene-file', session, path], () => readBytes(session, path));
  if (error) return <Notice tone="danger">{error}</Notice>;
  return bytes ? <FilePreview name={path} bytes={bytes} /> : <Loading />;
}
