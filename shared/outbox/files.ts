import { z } from 'zod';
import { withQuery } from '../http/transport.ts';

export const fileSourceSchema = z.object({
  /** A file atom's id, or any name of its own for what has a `linkUrl`. */
  id: z.string().min(1),
  /** A cached copy of another version is used only when the server cannot be reached. */
  version: z.string(),
  /** Answers the link to the bytes, where `/files/{id}` does not: an inbox message's `htmlUrl` or `file.url`. */
  linkUrl: z.string().optional(),
});
export type FileSource = z.infer<typeof fileSourceSchema>;

export interface CachedFile {
  size: number;
  isPinned: boolean;
  /** The server does not have it yet: these are the outbox's bytes. */
  isUnsent?: boolean;
}

export interface CacheUsage {
  usedBytes: number;
  pinnedBytes: number;
  limitBytes: number;
}

/** `total` is absent when the sender gave no length. */
export interface TransferProgress {
  direction: 'up' | 'down';
  done: number;
  total?: number;
}

export const filesRelayId = (workspaceId: string): string => `files-${workspaceId}`;

/** Serves a file that `files.open` has made ready. As a `page` it is HTML for a frame, where it runs and loads nothing. */
export const bytesPath = (id: string, as: 'bytes' | 'page' = 'bytes'): string => withQuery(`/${as}`, { id });
