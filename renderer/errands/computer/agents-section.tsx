import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import type { AgentSummary } from '#shared/agents/agent.ts';
import { call } from '#shared/ipc/client.ts';
import styles from '../errands.module.css';

function AgentRow(agent: AgentSummary): ReactNode {
  const { label, installed, version, path, signedIn, install, signIn, shortcomings = [] } = agent;
  const remedy = installed ? signedIn === false && signIn : install;
  return (
    <Row>
      <Grow>
        {label} {version}
        {path && <Muted>{path}</Muted>}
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
    </Row>
  );
}

export function AgentsSection(): ReactNode {
  const { agents, settled } = useMain('computer').discovery;
  const search = useAction(() => call('computer.findAgents'));
  const again = (
    <Button small icon={RefreshCw} busy={search.busy || !settled} onClick={() => search.run()}>
      Look again
    </Button>
  );
  return (
    <Section title="Agents" hint="Each runs with its own sign-in and its own model provider." actions={again}>
      <Card>
        {agents.map((agent) => (
          <AgentRow key={agent.id} {...agent} />
        ))}
      </Card>
    </Section>
  );
}
