import { ArrowLeft, Download, File as FileIcon, FolderOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { clientFor } from '../data/client.ts';
import styles from './session.module.css';
import { WorkspaceFilePreview } from './workspace-file-preview.tsx';

const MOST_LISTED = 500;

export function FilesDialog({
  session,
  version,
  onClose,
}: {
  session: SessionRef;
  version: string;
  onClose(): void;
}): ReactNode {
  const { value: files } = useRead(['irene-files', session, version], () =>
    clientFor(session.agentId).files(session.sessionId),
  );
  const [shown, setShown] = useState<string>();
  const [lastShown, setLastShown] = useState<string>();
  const save = useAction((path: string) => call('irene.saveFile', { ...session, path }));

  function showAll(): void {
    setLastShown(shown);
    setShown(undefined);
  }

  function list(): ReactNode {
    if (!files) return <Loading />;
    if (!files.ok) return <Notice tone="danger">{files.error}</Notice>;
    if (files.value.length === 0) {
      return (
        <EmptyState icon={FolderOpen} title="No files yet">
          Files that the agent makes appear here. To give it one, drop it on the conversation.
        </EmptyState>
      );
    }
    const newest = files.value.toSorted((one, other) => (other.mtime ?? 0) - (one.mtime ?? 0)).slice(0, MOST_LISTED);
    return (
      <div className={styles.files}>
        {newest.map(({ path, mtime }) => (
          <Row key={path}>
            <Button variant="ghost" icon={FileIcon} autoFocus={path === lastShown} onClick={() => setShown(path)}>
              <span>{path}</span>
            </Button>
            <Muted>{mtime && <Time at={mtime} />}</Muted>
            <IconButton icon={Download} label={`Save ${path}`} onClick={() => save.run(path)} />
          </Row>
        ))}
        {files.value.length > MOST_LISTED && <Muted>The newest {MOST_LISTED} are listed.</Muted>}
      </div>
    );
  }

  return (
    <Dialog wide title="Workspace files" onClose={onClose}>
      {save.failed && <Notice tone="danger">{save.failed.error}</Notice>}
      {shown === undefined ? (
        list()
      ) : (
        <>
          <Row>
            <IconButton autoFocus icon={ArrowLeft} label="All files" onClick={showAll} />
            <Grow>{shown}</Grow>
            <Button icon={Download} busy={save.busy} onClick={() => save.run(shown)}>
              Save
            </Button>
          </Row>
          <WorkspaceFilePreview session={session} path={shown} />
        </>
      )}
    </Dialog>
  );
}
