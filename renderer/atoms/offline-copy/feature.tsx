import { ArchiveRestore } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { useLostCount } from './use-lost-count.ts';

function LostLink(): ReactNode {
  const count = useLostCount();
  const badge = <Badge tone="warning">{count.toLocaleString()}</Badge>;
  return count > 0 && <SidebarLink href="/lost" icon={ArchiveRestore} label="Lost by the server" trailing={badge} />;
}

export const feature: Feature = {
  routes: [{ path: '/lost', component: onDemand(() => import('./lost-screen.tsx')) }],
  sidebar: { footer: LostLink },
  Settings: onDemand(() => import('./read-again-section.tsx')),
};
