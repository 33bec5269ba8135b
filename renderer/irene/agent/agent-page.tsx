import {
  CloudOff,
  Ellipsis,
  KeyRound,
  MessageSquare,
  MessagesSquare,
  RefreshCw,
  ShieldQuestion,
  Trash2,
} from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { DropZone } from '#renderer/files/drop-zone.tsx';
import { IconButton, RetryButton } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { Badge, EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { BUILT_IN_PROMPTS } from '#shared/agents/built-in.ts';
import type { IreneAgent } from '#shared/ipc/irene.ts';
import { keyOf, sessionRoute } from '#shared/irene/session-ref.ts';
import { askForAgent } from '../agent-dialog-store.ts';
import { agentLabel } from '../agent-label.ts';
import { NEW_SESSION } from '../data/send.ts';
import { refreshAgent, removeAgent, titleOf, useSessionLists } from '../data/sessions.ts';
import { KeyNotice } from '../key-notice.tsx';
import { IreneComposer } from '../session/composer.tsx';
import { uploadFiles } from '../session/uploads.ts';
import styles from './agent.module.css';

/** A session's folder starts empty, and writing is what shows an approval. */
const FIRST_MESSAGES = BUILT_IN_PROMPTS.filter((prompt) => prompt.startsWith('Write'));

async function remove({ id, name }: IreneAgent): Promise<void> {
  const detail =
    'Its key, saved sessions and drafts are erased from this computer. The agent keeps its own copy of the sessions.';
  if (await confirm({ title: `Remove ${name}?`, detail, action: 'Remove', danger: true })) await removeAgent(id);
}

export function AgentPage({ agent }: { agent: IreneAgent }): ReactNode {
  const agentId = agent.id;
  const error = useSessionLists((lists) => lists[agentId]?.error);
  const newSession = useMemo(() => ({ agentId, sessionId: NEW_SESSION }), [agentId]);
  useEffect(() => refreshAgent(agentId), [agentId]);
  const isSaved = agent.source === 'saved';

  return (
    <Page
      fill
      title={agentLabel(agent)}
      actions={
        <>
          {agent.allowPlainHttp && <Badge tone="warning">Unencrypted</Badge>}
          <Menu
            trigger={<IconButton icon={Ellipsis} label="Agent actions" />}
            items={[
              { label: 'Refresh', detail: agent.url, icon: RefreshCw, run: () => refreshAgent(agentId) },
              isSaved &&
                agent.authMode !== 'open' && { label: 'Change the key', icon: KeyRound, run: () => askForAgent(agent) },
              isSaved && { label: 'Remove', icon: Trash2, danger: true, run: () => remove(agent) },
            ]}
          />
        </>
      }
    >
      <DropZone onFiles={(files) => uploadFiles(newSession, files)}>
        <div className={styles.column}>
          <h2>New session</h2>
        </div>
        <IreneComposer
          autoFocus
          session={newSession}
          isRunning={false}
          suggestions={agent.source === 'local' ? FIRST_MESSAGES : undefined}
        />
        <div className={`${styles.column} ${styles.lists}`}>
          <KeyNotice agent={agent}>
            {error && (
              <Notice tone="warning" action={<RetryButton onClick={() => refreshAgent(agentId)} />}>
                {error}
              </Notice>
            )}
          </KeyNotice>
          <ParkedList agentId={agentId} />
          <SessionList agentId={agentId} />
        </div>
      </DropZone>
    </Page>
  );
}

function ParkedList({ agentId }: { agentId: string }): ReactNode {
  const parked = useMain('ireneApprovals').all.filter(
    (approval) => approval.agentId === agentId && approval.kind === 'parked',
  );
  if (parked.length === 0) return null;
  return (
    <section aria-label="Parked approvals">
      <h2>Parked approvals</h2>
      <p>Unattended turns left these tools unrun. To run one, open its session and ask again.</p>
      <div className={styles.parked}>
        {parked.map(({ id, route, tool, since }) => (
          <ListRow key={id} href={route} leading={<ShieldQuestion />} title={tool} trailing={<Time at={since} />} />
        ))}
      </div>
    </section>
  );
}

function SessionList({ agentId }: { agentId: string }): ReactNode {
  const { sessions, error } = useSessionLists((lists) => lists[agentId]) ?? {};
  const turns = useMain('ireneTurns');
  const waiting = new Set(
    useMain('ireneApprovals')
      .all.filter(({ kind }) => kind === 'waiting')
      .map(keyOf),
  );
  if (!sessions)
    return error ? <EmptyState icon={CloudOff} title="No sessions are saved on this computer" /> : <Loading />;
  if (sessions.length === 0) {
    return (
      <EmptyState icon={MessagesSquare} title="No sessions yet">
        Ask for something above. You see each step as it happens, and approve what needs approving.
      </EmptyState>
    );
  }

  function renderRow(index: number): ReactNode {
    const listed = sessions?.[index];
    if (!listed) return null;
    const session = { agentId, sessionId: listed.id };
    const key = keyOf(session);
    const trailing = (
      <>
        {waiting.has(key) ? (
          <Badge tone="warning">Needs you</Badge>
        ) : (
          turns[key] && <Badge tone="accent">Running</Badge>
        )}
        {listed.updated_at !== undefined && <Time at={listed.updated_at} />}
      </>
    );
    return (
      <ListRow href={sessionRoute(session)} leading={<MessageSquare />} title={titleOf(listed)} trailing={trailing} />
    );
  }

  return (
    <>
      <h2>Sessions</h2>
      <VirtualList label="Sessions" count={sessions.length} renderRow={renderRow} />
    </>
  );
}
