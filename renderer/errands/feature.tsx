import { Laptop, Pause, Play, Plus, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { isOver } from '#shared/worklyn/errand.ts';
import { changeComputer } from './actions.ts';
import { useConversations, useNeedsYou } from './conversations.ts';

function SidebarEntries(): ReactNode {
  const { id } = useWorkspace();
  const { settings, devices } = useMain('computer');
  const open = useConversations(id)?.filter(({ current }) => !isOver(current.status)) ?? [];
  const isAsking = open.some(useNeedsYou());
  const count = open.length > 0 && (
    <Badge tone={isAsking ? 'warning' : 'accent'}>{isAsking ? 'Asks' : open.length}</Badge>
  );
  const trouble = settings.paused ? 'Paused' : devices[id]?.problem && 'Offline';
  return (
    <>
      <SidebarLink href="/errands" icon={SquareTerminal} label="Errands" trailing={count} />
      <SidebarLink
        href="/computer"
        icon={Laptop}
        label="This computer"
        trailing={trouble && <Badge tone="warning">{trouble}</Badge>}
      />
    </>
  );
}

export const feature: Feature = {
  routes: [
    { path: '/errands', component: onDemand(() => import('./history-screen.tsx')) },
    { path: '/errands/new', component: onDemand(() => import('./new-errand-screen.tsx')) },
    { path: '/errands/:id', component: onDemand(() => import('./page/conversation-screen.tsx')) },
    { path: '/computer', component: onDemand(() => import('./computer/computer-screen.tsx')) },
  ],
  sidebar: { agents: SidebarEntries },
  commands: [
    { label: 'New errand', icon: Plus, keywords: 'run agent prompt', run: () => navigate('/errands/new') },
    { label: 'Open Errands', icon: SquareTerminal, keywords: 'runs history', run: () => navigate('/errands') },
    { label: 'Open This computer', icon: Laptop, keywords: 'agents folders device', run: () => navigate('/computer') },
    { label: 'Pause errands', icon: Pause, run: () => changeComputer({ paused: true }) },
    { label: 'Resume errands', icon: Play, run: () => changeComputer({ paused: false }) },
  ],
};
