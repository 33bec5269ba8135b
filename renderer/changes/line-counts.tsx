import type { ReactNode } from 'react';
import type { ChangedFile } from '#shared/ipc/changes.ts';
import styles from './changes.module.css';

export function LineCounts({ lines }: Pick<ChangedFile, 'lines'>): ReactNode {
  if (!lines || lines.added + lines.removed === 0) return null;
  return (
    <span className={styles.counts}>
      <ins>+{lines.added.toLocaleString()}</ins> <del>−{lines.removed.toLocaleString()}</del>
    </span>
  );
}
