import type { ReactNode } from 'react';
import { z } from 'zod';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { Muted } from '#renderer/ui/layout.tsx';
import { StoredFile } from './stored-file.tsx';

const metadataSchema = z.object({
  stored: z.boolean().catch(false),
  mimeType: z.string().optional().catch(undefined),
  size: z.number().optional().catch(undefined),
});

export function FileView({ atom }: { atom: ShownAtom }): ReactNode {
  const { stored, mimeType, size } = metadataSchema.parse(atom.metadata ?? {});
  if (!stored && !atom.isPending) return <Muted>No file has been uploaded for this item.</Muted>;
  const file = { id: atom.id, version: atom.updated };
  return <StoredFile key={atom.id} file={file} name={atom.name || 'File'} type={mimeType} size={size} />;
}
