import type { ReactNode } from 'react';
import { mainState } from '#renderer/app/main-state.ts';
import { formatBytes } from '#renderer/ui/format.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import styles from './files.module.css';

export function ProgressBar({
  label,
  progress: { done, total },
}: {
  label: string;
  progress: TransferProgress;
}): ReactNode {
  return (
    <div className={styles.progress}>
      <span>{label}</span>
      <progress aria-label={label} value={total ? done : undefined} max={total} />
      <span>{total ? `${formatBytes(done)} of ${formatBytes(total)}` : formatBytes(done)}</span>
    </div>
  );
}

/** Shows nothing unless the file is going up or coming down. */
export function TransferBar({ id, name }: { id: string; name: string }): ReactNode {
  const progress = mainState(({ transfers }) => transfers[id]);
  if (!progress) return null;
  return (
    <ProgressBar label={`${progress.direction === 'up' ? 'Uploading' : 'Downloading'} ${name}`} progress={progress} />
  );
}
