import { Bot, Plus, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { onDemand, preloadOnFirstUse } from '#renderer/ui/on-demand.tsx';
import { SidebarButton, SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { agentRoute } from '#shared/irene/session-ref.ts';
import { askForAgent, useAgentDialog } from './agent-dialog-store.ts';
import { agentLabel } from './agent-label.ts';

const AddAgentDialog = onDemand(() => import('./agent/add-agent-dialog.tsx'));
const KeepCached = onDemand(() => import('./background.tsx'));
const IreneScreen = onDemand(() => import('./irene-screen.tsx'));
preloadOnFirstUse(IreneScreen);

function AgentLinks(): ReactNode {
  const approvals = useMain('ireneApprovals').all;
  const running = Object.keys(useMain('ireneTurns'));

  function markOf(id: string): ReactNode {
    const count = approvals.filter(({ agentId, kind }) => agentId === id && kind === 'waiting').length;
    if (count > 0) return <Badge tone="warning">{count} waiting</Badge>;
    return running.some((key) => key.startsWith(`${id}/`)) && <Spinner />;
  }

  return (
    <>
      {useMain('ireneAgents').all.map((agent) => (
        <SidebarLink
          key={agent.id}
          href={agentRoute(agent.id)}
          icon={Bot}
          label={agentLabel(agent)}
          trailing={markOf(agent.id)}
        />
      ))}
      <SidebarButton icon={Plus} label="Add an Irene agent" onClick={() => askForAgent()} />
    </>
  );
}

function Background(): ReactNode {
  return (
    <>
      <KeepCached />
      {useAgentDialog().isOpen && <AddAgentDialog />}
    </>
  );
}

export const feature: Feature = {
  routes: [{ path: '/irene/:agentId?/:sessionId?/:kind?/:place?', component: IreneScreen }],
  sidebar: { agents: AgentLinks },
  Background,
  commands: [
    { label: 'New Irene session', icon: SquarePen, keywords: 'chat agent ask', run: () => navigate('/irene') },
    { label: 'Add an Irene agent', icon: Plus, keywords: 'connect', run: () => askForAgent() },
  ],
};
