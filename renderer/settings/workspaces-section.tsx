import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';
import { showAccountDialog } from './account-dialog-store.ts';
import { WORKSPACE_ICONS } from './workspace-switcher.tsx';

const TOKEN_PLACES = {
  keyring: 'token in the keyring',
  file: 'token in a private file',
  memory: 'token in memory until you quit',
  environment: 'token from WORKLYN_TOKEN',
};

async function removeSample(): Promise<void> {
  const detail = 'The sample items are deleted, except those that you rewrote or added a message or contact to.';
  if (await confirm({ title: 'Remove the sample?', detail, action: 'Remove', danger: true }))
    await call('workspaces.setSample', false);
}

function LocalDetails({ label }: WorkspaceSummary): ReactNode {
  const local = useMain('localWorkspace');
  return (
    <>
      <Grow>
        {label}
        <Muted>{local?.url ?? 'Starting…'}</Muted>
      </Grow>
      {local && (
        <Button small onClick={local.hasSample ? removeSample : () => call('workspaces.setSample', true)}>
          {local.hasSample ? 'Remove the sample' : 'Add the sample'}
        </Button>
      )}
    </>
  );
}

function ServerDetails(workspace: WorkspaceSummary): ReactNode {
  const { id, url, userId, tokenPlace, credential } = workspace;
  return (
    <>
      <Grow>
        {url}
        <Muted>
          {userId} · {credential === 'present' ? TOKEN_PLACES[tokenPlace] : 'needs signing in'}
        </Muted>
      </Grow>
      {tokenPlace === 'memory' && credential === 'present' && (
        <Button small onClick={() => showAccountDialog({ kind: 'keepReachable', workspaceId: id })}>
          Keep reachable…
        </Button>
      )}
      <Button small onClick={() => showAccountDialog({ kind: 'signOut', workspace })}>
        Sign out…
      </Button>
    </>
  );
}

export function WorkspacesSection(): ReactNode {
  const { all } = useMain('workspaces');
  return (
    <Section
      title="Workspaces"
      hint="This computer takes errands for all of them, whichever is on screen."
      actions={
        <Button small icon={Plus} onClick={() => showAccountDialog({ kind: 'signIn' })}>
          Sign in to a server
        </Button>
      }
    >
      <Card>
        {all.map((workspace) => {
          const Icon = WORKSPACE_ICONS[workspace.kind];
          return (
            <Row key={workspace.id}>
              <Icon />
              {workspace.kind === 'local' ? <LocalDetails {...workspace} /> : <ServerDetails {...workspace} />}
            </Row>
          );
        })}
      </Card>
    </Section>
  );
}
