import { type ReactNode, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import type { Attachment } from '#shared/conversation/events.ts';
import { readAttachment } from '../actions.ts';
import { isImage, Picture } from '../compose/attachments.tsx';
import styles from './page.module.css';

/** `runId` is any run of the conversation. */
export function SentAttachment({ runId, attachment }: { runId: string; attachment: Attachment }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { value: file } = useRead(
    ['attachment', attachment.source],
    async () => isImage(attachment) && readAttachment(runId, attachment),
  );
  if (!file) return <Badge>{attachment.name}</Badge>;
  return (
    <>
      <button type="button" className={styles.thumbnail} onClick={() => setOpen(true)}>
        <Picture file={file} />
      </button>
      {isOpen && (
        <Dialog wide title={file.name} onClose={() => setOpen(false)}>
          <Picture file={file} className={styles.picture} />
        </Dialog>
      )}
    </>
  );
}
