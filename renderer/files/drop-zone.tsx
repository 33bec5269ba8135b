import { Paperclip } from 'lucide-react';
import { type DragEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import styles from './files.module.css';

interface FileTaker {
  onFiles(files: File[]): void;
}

/** Takes files that are dropped on its children, or pasted while no dialog covers it. A screen or dialog has one at most. */
export function DropZone({ onFiles, children }: FileTaker & { children: ReactNode }): ReactNode {
  const [isOver, setIsOver] = useState(false);
  const zone = useRef<HTMLDivElement>(null);
  const onDragOver = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    // React bubbles through dialogs, to the zone of the screen behind.
    event.stopPropagation();
    setIsOver(true);
  };
  const take = (event: Pick<Event, 'preventDefault' | 'stopPropagation'>, files: FileList): void => {
    setIsOver(false);
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    onFiles([...files]);
  };
  useEffect(() => {
    function onPaste(event: ClipboardEvent): void {
      const { clipboardData } = event;
      const isCovered = [...document.querySelectorAll(':modal')].some((dialog) => !dialog.contains(zone.current));
      // Office programs put a picture of the copied text beside the text itself.
      if (!clipboardData || clipboardData.types.includes('text/plain') || isCovered) return;
      take(event, clipboardData.files);
    }
    document.addEventListener('paste', onPaste);
    return () => document.removeEventListener('paste', onPaste);
  });
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: `PickFilesButton` is the keyboard's way
    <div
      ref={zone}
      className={styles.zone}
      onDragOver={onDragOver}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node) || setIsOver(false)
      }
      onDrop={(event) => take(event, event.dataTransfer.files)}
    >
      {children}
      {isOver && <div className={styles.dropHint}>Drop to attach</div>}
    </div>
  );
}

export function PickFilesButton({ onFiles }: FileTaker): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button small variant="ghost" icon={Paperclip} onClick={() => input.current?.click()}>
        Attach files
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}
