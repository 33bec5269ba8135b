import { CheckCheck, Plus, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { call } from '#shared/ipc/client.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { ComputerNotice } from './computer-notice.tsx';
import styles from './errands.module.css';
import { RunRow } from './run-row.tsx';
import { SamplePrompts } from './sample-prompts.tsx';
import { useRuns } from './use-runs.ts';

export default function HistoryScreen(): ReactNode {
  const workspace = useWorkspace();
  const runs = useRuns(workspace.id);
  const unseen = runs?.filter(({ status, seen }) => isOver(status) && !seen).map(({ id }) => id) ?? [];
  const actions = (
    <>
      {unseen.length > 0 && (
        <IconButton
          icon={CheckCheck}
          label="Mark all as seen"
          onClick={() => call('errands.markSeen', { ids: unseen })}
        />
      )}
      <LinkButton href="/errands/new" variant="primary" icon={Plus}>
        New errand
      </LinkButton>
    </>
  );

  if (runs?.length === 0) {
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
      {runs ? (
        <VirtualList
          label="Errands"
          count={runs.length}
          renderRow={(index) => runs[index] && <RunRow run={runs[index]} />}
        />
      ) : (
        <Loading />
      )}
    </Page>
  );
}
