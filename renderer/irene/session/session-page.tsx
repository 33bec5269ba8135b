import { CloudOff, FolderOpen, MessagesSquare, SquarePen } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useRef, useState } from 'react';
import { Link } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { ComposerNotices } from '#renderer/conversation/composer.tsx';
import { Transcript } from '#renderer/conversation/transcript.tsx';
import { DropZone } from '#renderer/files/drop-zone.tsx';
import { IconButton, RetryButton } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import type { IreneAgent } from '#shared/ipc/irene.ts';
import { agentRoute, keyOf } from '#shared/irene/session-ref.ts';
import { shownRows } from '#shared/irene/view.ts';
import { agentLabel } from '../agent-label.ts';
import { useSessionTitle } from '../data/sessions.ts';
import { useView } from '../data/use-view.ts';
import { KeyNotice } from '../key-notice.tsx';
import { IreneComposer } from './composer.tsx';
import { ContextMeter } from './context-meter.tsx';
import { FilesDialog } from './files-dialog.tsx';
import { rowActionsFor } from './row-actions.tsx';
import styles from './session.module.css';
import { SessionMenu } from './session-menu.tsx';
import { uploadFiles } from './uploads.ts';

interface SessionPageProps {
  agent: IreneAgent;
  sessionId: string;
  /** An approval's card, or a row that search found, to open at. */
  callId?: string;
  row?: number;
}

export function SessionPage({ agent, sessionId, callId, row }: SessionPageProps): ReactNode {
  const session = useMemo(() => ({ agentId: agent.id, sessionId }), [agent.id, sessionId]);
  const actions = useMemo(() => rowActionsFor(session), [session]);
  const { view, failed, retry } = useView(session);
  const phase = useMain('ireneTurns')[keyOf(session)];
  const isRunning = phase !== undefined;
  const title = useSessionTitle(session);
  const [showsFiles, setShowsFiles] = useState(false);
  const transcript = useRef<{ showLatest(): void }>(null);
  const showLatest = useCallback(() => transcript.current?.showLatest(), []);

  const rows = useMemo(() => (view ? shownRows(view) : []), [view]);
  const place =
    callId === undefined ? row : rows.findLastIndex((each) => each.type === 'approval' && each.id === callId);
  const target = place !== undefined && rows[place] ? place : undefined;
  const isWaiting = useMain('ireneApprovals').all.some(
    (each) => each.kind === 'waiting' && keyOf(each) === keyOf(session),
  );
  const version = isRunning ? 'running' : String(rows.length);
  const retryButton = <RetryButton onClick={retry} />;

  function conversation(): ReactNode {
    if (!view && !failed) return <Loading />;
    if (!view) {
      return (
        <EmptyState icon={CloudOff} title="This session cannot be shown" action={retryButton}>
          {failed?.error}
        </EmptyState>
      );
    }
    if (rows.length === 0) {
      return (
        <EmptyState icon={MessagesSquare} title="Nothing here yet">
          Write a message below to start.
        </EmptyState>
      );
    }
    return (
      <Transcript
        key={target}
        ref={transcript}
        rows={rows}
        actions={actions}
        isRunning={isRunning}
        isWorking={phase === 'running' && !isWaiting}
        target={target}
      />
    );
  }

  return (
    <Page
      fill
      title={title}
      leading={
        <Link href={agentRoute(agent.id)} className={styles.crumb}>
          {agentLabel(agent)}
        </Link>
      }
      actions={
        <>
          <ContextMeter session={session} version={version} />
          <IconButton icon={FolderOpen} label="Workspace files" onClick={() => setShowsFiles(true)} />
          <IconButton icon={SquarePen} label="New session" onClick={() => navigate(agentRoute(agent.id))} />
          <SessionMenu session={session} title={title} view={view} isRunning={isRunning} />
        </>
      }
    >
      <DropZone onFiles={(files) => uploadFiles(session, files)}>
        {conversation()}
        <ComposerNotices>
          <KeyNotice agent={agent}>
            {phase === 'reconnecting' && (
              <Notice tone="warning">Reconnecting. The turn goes on at the agent, and all of it will be shown.</Notice>
            )}
            {view && failed && (
              <Notice tone="warning" action={retryButton}>
                This is the copy saved on this computer. {failed.error}
              </Notice>
            )}
          </KeyNotice>
        </ComposerNotices>
        <IreneComposer
          session={session}
          isRunning={isRunning}
          autoFocus={callId === undefined && row === undefined}
          onSent={showLatest}
        />
      </DropZone>
      {showsFiles && <FilesDialog session={session} version={version} onClose={() => setShowsFiles(false)} />}
    </Page>
  );
}
