import { Bot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, useParams } from 'wouter';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { EmptyState } from '#renderer/ui/states.tsx';
import { agentRoute } from '#shared/irene/session-ref.ts';
import { AgentPage } from './agent/agent-page.tsx';
import { askForAgent } from './agent-dialog-store.ts';
import { SessionPage } from './session/session-page.tsx';

/** The router has decoded all of a segment but the characters that would have split it. */
function decode(segment: string): string {
  return segment.replace(/%(2[346BCF]|3[ABDF]|40)/g, decodeURIComponent);
}

export default function IreneScreen(): ReactNode {
  const { agentId, sessionId, kind, place = '' } = useParams<Record<string, string | undefined>>();
  const agents = useMain('ireneAgents').all;
  const agent = agents.find(({ id }) => id === agentId);
  if (agent && !sessionId) return <AgentPage key={agent.id} agent={agent} />;
  if (agent && sessionId) {
    const target = kind === 'approval' ? { callId: decode(place) } : kind === 'row' && { row: Number(place) };
    return <SessionPage key={`${agent.id}/${sessionId}`} agent={agent} sessionId={decode(sessionId)} {...target} />;
  }
  if (agents[0] && !agentId) return <Redirect replace to={agentRoute(agents[0].id)} />;
  return (
    <Page title="Irene">
      <EmptyState
        icon={Bot}
        title={agentId ? 'This agent is not connected' : 'No agent yet'}
        action={
          <Button variant="primary" icon={Plus} onClick={() => askForAgent()}>
            Add an agent
          </Button>
        }
      >
        Add an Irene agent by its address to talk with it and approve its tools.
      </EmptyState>
    </Page>
  );
}
