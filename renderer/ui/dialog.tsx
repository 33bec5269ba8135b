import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useState } from 'react';
import { IconButton } from './button.tsx';
import styles from './dialog.module.css';
import { findOpener, returnFocus } from './focus.ts';

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  /** No heading and no padding, for content that brings its own. */
  plain?: boolean;
  children: ReactNode;
}

function openModal(dialog: HTMLDialogElement): () => void {
  dialog.showModal();
  dialog.querySelector<HTMLElement>('[data-autofocus]')?.focus();
  return () => dialog.close();
}

/** Open for as long as it is rendered. Focus starts on `data-autofocus`, or else on the first control. */
export function Dialog({ title, onClose, wide, plain, children }: DialogProps): ReactNode {
  const titleId = useId();
  // The browser's own note of the opener comes too late: by then a field inside may have taken the focus.
  const [opener] = useState(findOpener);
  useEffect(() => () => returnFocus(opener), [opener]);
  return (
    <dialog
      ref={openModal}
      className={clsx(styles.dialog, wide && styles.wide, plain && styles.plain)}
      aria-label={plain ? title : undefined}
      aria-labelledby={plain ? undefined : titleId}
      closedby={plain ? 'any' : 'closerequest'}
      onCancel={(event) => {
        // A file input's own cancel event bubbles here too.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
    >
      {!plain && <h2 id={titleId}>{title}</h2>}
      {children}
      {!plain && <IconButton small icon={X} label="Close" className={styles.close} onClick={onClose} />}
    </dialog>
  );
}
