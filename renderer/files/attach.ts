import { create } from 'zustand';
import { openReplica } from '#renderer/replica/open.ts';
import { toast } from '#renderer/ui/toast.tsx';
import type { TransferProgress } from '#shared/outbox/files.ts';
import { stageAndQueue } from './stage.ts';

const REMEMBERED_FILES = 200;

export interface Attaching {
  id: string;
  parentId: string;
  name: string;
  /** Set while it is being copied into the outbox. */
  copying?: TransferProgress;
}

/** The files attached lately, so that their parents can show how far they are. */
export const useAttaching = create<{ files: Attaching[] }>(() => ({ files: [] }));

function track(file: Attaching): void {
  useAttaching.setState(({ files }) => ({
    files: [...files.filter(({ id }) => id !== file.id), file].slice(-REMEMBERED_FILES),
  }));
}

export async function attachFiles(workspaceId: string, parentId: string, files: File[]): Promise<void> {
  for (const file of files) {
    const { name, size, type: mimeType } = file;
    const id = crypto.randomUUID();
    const type = mimeType.match(/^(image|video)\//)?.[1] ?? 'file';
    const set = {
      name,
      parent: parentId,
      created: new Date().toISOString(),
      'metadata.size': size,
      ...(mimeType && { 'metadata.mimeType': mimeType }),
    };
    const attached = await stageAndQueue(
      workspaceId,
      [file],
      (copying) => track({ id, parentId, name, copying }),
      (staged) =>
        openReplica(workspaceId).edit(
          staged.map(({ stagedId }) => ({ isNew: true, stagedId, patch: { id, type, set } })),
        ),
    );
    track({ id, parentId, name });
    if (!attached.ok) toast(attached.error, { error: true });
  }
}
