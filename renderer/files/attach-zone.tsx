import type { ReactNode } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { attachFiles, useAttaching } from './attach.ts';
import { DropZone, PickFilesButton } from './drop-zone.tsx';
import styles from './files.module.css';
import { ProgressBar, TransferBar } from './progress-bar.tsx';

function AttachProgress({ parentId }: { parentId: string }): ReactNode {
  const files = useAttaching().files.filter((file) => file.parentId === parentId);
  return (
    <div className={styles.attaching}>
      {files.map(({ id, name, copying }) =>
        copying ? (
          <ProgressBar key={id} label={`Adding ${name}`} progress={copying} />
        ) : (
          <TransferBar key={id} id={id} name={name} />
        ),
      )}
    </div>
  );
}

/** Files dropped or pasted on the children become files of the atom. It fills a flex column, as a `Page` does. */
export function AttachZone({
  parentId,
  readOnly,
  children,
}: {
  parentId: string;
  readOnly?: boolean;
  children: ReactNode;
}): ReactNode {
  const workspace = useWorkspace();
  if (readOnly) return children;
  return (
    <DropZone onFiles={(files) => attachFiles(workspace.id, parentId, files)}>
      {children}
      <AttachProgress parentId={parentId} />
    </DropZone>
  );
}

export function AttachButton({ parentId }: { parentId: string }): ReactNode {
  const workspace = useWorkspace();
  return <PickFilesButton onFiles={(files) => attachFiles(workspace.id, parentId, files)} />;
}
