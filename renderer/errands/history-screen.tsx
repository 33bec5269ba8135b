import { CheckCheck, Plus, SearchX, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { Input, Select } from '#renderer/ui/fields.tsx';
import { Page, Row } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { isOver } from '#shared/worklyn/errand.ts';
import { markSeen } from './actions.ts';
import { ComputerNotice } from './computer-notice.tsx';
import { ConversationRow } from './conversation-row.tsx';
import { type Conversation, useConversations, useNeedsYou } from './conversations.ts';
import styles from './errands.module.css';
import { ManageButtons, RenameDialog } from './manage-buttons.tsx';
import { SamplePrompts } from './sample-prompts.tsx';
import { agentLabel } from './wording.ts';

const KINDS = [
  { value: 'all', label: 'All errands' },
  { value: 'needsYou', label: 'Needs you' },
  { value: 'open', label: 'Under way' },
  { value: 'unseen', label: 'New' },
  { value: 'failed', label: 'Failed' },
] as const;
type Kind = (typeof KINDS)[number]['value'];

const fold = (text: string): string => text.normalize().toLowerCase();

function hasWords({ title, current: { folder = '', agent } }: Conversation, typed: string): boolean {
  const text = fold(`${title} ${folder} ${agentLabel(agent)}`);
  return fold(typed)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function FilteredList({ conversations }: { conversations: Conversation[] }): ReactNode {
  const [typed, setTyped] = useState('');
  const [kind, setKind] = useState<Kind>('all');
  const [renamed, setRenamed] = useState<Conversation>();
  const tests: Record<Kind, (conversation: Conversation) => boolean> = {
    all: () => true,
    needsYou: useNeedsYou(),
    open: ({ current }) => !isOver(current.status),
    unseen: ({ unseen }) => unseen.length > 0,
    failed: ({ current }) => current.status === 'failed' || current.status === 'interrupted',
  };
  const shown = conversations.filter((each) => tests[kind](each) && hasWords(each, typed));

  function renderRow(index: number): ReactNode {
    const conversation = shown[index];
    if (!conversation) return null;
    const buttons = (
      <span className={styles.rowButtons}>
        <ManageButtons small conversation={conversation} onRename={() => setRenamed(conversation)} />
      </span>
    );
    return <ConversationRow conversation={conversation} buttons={buttons} />;
  }

  return (
    <>
      <Row className={styles.filters}>
        <Input
          type="search"
          aria-label="Filter"
          placeholder="Filter by title, folder or agent"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Select aria-label="Show" className={styles.fitted} value={kind} options={KINDS} onChange={setKind} />
      </Row>
      {shown.length === 0 ? (
        <EmptyState icon={SearchX} title="No errand matches" />
      ) : (
        <VirtualList label="Errands" count={shown.length} renderRow={renderRow} rowKey={(index) => shown[index]?.id} />
      )}
      {renamed && <RenameDialog conversation={renamed} onClose={() => setRenamed(undefined)} />}
    </>
  );
}

export default function HistoryScreen(): ReactNode {
  const workspace = useWorkspace();
  const conversations = useConversations(workspace.id);
  const actions = (
    <>
      {conversations?.some(({ unseen }) => unseen.length > 0) && (
        <IconButton icon={CheckCheck} label="Mark all as seen" onClick={() => markSeen(conversations)} />
      )}
      <LinkButton href="/errands/new" variant="primary" icon={Plus}>
        New errand
      </LinkButton>
    </>
  );

  if (conversations?.length === 0) {
    return (
      <Page title="Errands" actions={actions}>
        <ComputerNotice workspaceId={workspace.id} />
        {workspace.kind === 'local' && <SamplePrompts workspaceId={workspace.id} />}
        <EmptyState icon={SquareTerminal} title="No errands yet">
          An errand hands a prompt to a coding agent, in a folder that you choose. Start one with New errand.
        </EmptyState>
      </Page>
    );
  }
  return (
    <Page title="Errands" actions={actions} fill>
      <div className={styles.banner}>
        <ComputerNotice workspaceId={workspace.id} />
      </div>
      {conversations ? <FilteredList conversations={conversations} /> : <Loading />}
    </Page>
  );
}
