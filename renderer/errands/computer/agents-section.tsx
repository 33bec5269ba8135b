import { Plus, RefreshCw, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { AgentSummary } from '#shared/agents/agent.ts';
import { call } from '#shared/ipc/client.ts';
import { toastFailure } from '../actions.ts';
import styles from '../errands.module.css';
import { AddAgentDialog } from './add-agent-dialog.tsx';

function AgentRow(agent: AgentSummary): ReactNode {
  const { label, installed, version, path, signedIn, install, signIn, shortcomings = [] } = agent;
  const remedy = installed ? signedIn === false && signIn : install;
  return (
    <Row>
      <Grow>
        {label} {version}
        {path && <Muted>{path}</Muted>}
        {agent.isCustom && <Muted>You added it. It runs only where you allow it, under Folder options.</Muted>}
        {remedy && (
          <Muted>
            {installed ? 'Sign in' : 'Install'} with <code>{remedy}</code>
          </Muted>
        )}
        {shortcomings.length > 0 && (
          <ul className={styles.shortcomings} aria-label={`What ${label} cannot do here`}>
            {shortcomings.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        )}
      </Grow>
      {remedy && <CopyButton text={remedy} label={`Copy the command for ${label}`} />}
      {!installed && <Badge>Not installed</Badge>}
      {installed && signedIn === false && <Badge tone="warning">Signed out</Badge>}
      {installed && signedIn !== false && <Badge tone="success">{signedIn ? 'Signed in' : 'Installed'}</Badge>}
      {agent.isCustom && (
        <IconButton
          small
          icon={X}
          label={`Remove ${label}`}
          onClick={() => toastFailure(call('computer.removeAgent', { id: agent.id }))}
        />
      )}
    </Row>
  );
}

export function AgentsSection(): ReactNode {
  const { agents, settled } = useMain('computer').discovery;
  const search = useAction(() => call('computer.findAgents'));
  const [isAdding, setAdding] = useState(false);
  const actions = (
    <>
      <Button small icon={Plus} onClick={() => setAdding(true)}>
        Add an agent…
      </Button>
      <Button small icon={RefreshCw} busy={search.busy || !settled} onClick={() => search.run()}>
        Look again
      </Button>
    </>
  );
  return (
    <Section title="Agents" hint="Each runs with its own sign-in and its own model provider." actions={actions}>
      <Card>
        {agents.map((agent) => (
          <AgentRow key={agent.id} {...agent} />
        ))}
      </Card>
      {isAdding && <AddAgentDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}
