import { difference } from 'es-toolkit';
import { File as FileIcon, X } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { create } from 'zustand';
import { IconButton } from '#renderer/ui/button.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { ATTACHMENT_LIMITS, type ErrandStart } from '#shared/ipc/errands.ts';
import styles from './compose.module.css';

export type AttachedFile = NonNullable<ErrandStart['files']>[number];

export interface Attachments {
  files: AttachedFile[];
  add(files: File[]): Promise<void>;
  remove(files: AttachedFile[]): void;
}

/** By the name of their message, so that they outlive its screen as its text does. */
const useUnsent = create<Record<string, AttachedFile[]>>(() => ({}));

export function setAttachments(key: string, files: AttachedFile[]): void {
  useUnsent.setState({ [key]: files });
}

export function useAttachments(key: string): Attachments {
  const now = (): AttachedFile[] => useUnsent.getState()[key] ?? [];

  /** Gives the reason why not, if it cannot. */
  async function attach(file: File): Promise<string | undefined> {
    const { count, bytes: most } = ATTACHMENT_LIMITS;
    if (file.size > most) return `It is over the limit of ${formatBytes(most)}.`;
    const content = await file.arrayBuffer().catch(() => undefined);
    if (!content) return 'It is a folder, or cannot be read.';
    if (now().length >= count) return `A message takes ${count} files at most.`;
    setAttachments(key, [...now(), { name: file.name, mimeType: file.type, bytes: new Uint8Array(content) }]);
    return undefined;
  }

  return {
    files: useUnsent((unsent) => unsent[key]) ?? [],
    async add(files) {
      for (const file of files) {
        const problem = await attach(file);
        if (problem) toast(`${file.name} was not attached. ${problem}`, { error: true });
      }
    },
    remove: (files) => setAttachments(key, difference(now(), files)),
  };
}

export const isImage = ({ mimeType }: { mimeType?: string }): boolean =>
  /^image\/(png|jpeg|gif|webp|avif)$/.test(mimeType ?? '');

export function Picture({ file, className }: { file: AttachedFile; className?: string }): ReactNode {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(new Blob([file.bytes], { type: file.mimeType }));
      image.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [file],
  );
  return <img ref={show} alt={`Picture: ${file.name}`} className={className} />;
}

export function AttachmentList({ files, remove }: Attachments): ReactNode {
  if (files.length === 0) return null;
  return (
    <ul aria-label="Attachments" className={styles.attachments}>
      {files.map((file, index) => (
        <li key={index}>
          {isImage(file) ? <Picture file={file} /> : <FileIcon />}
          <span>{file.name}</span>
          <IconButton small icon={X} label={`Remove ${file.name}`} onClick={() => remove([file])} />
        </li>
      ))}
    </ul>
  );
}
