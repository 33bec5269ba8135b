import { CloudUpload, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { OutboxWatch, useOutboxCount } from './use-outbox.ts';

function UnsentLink(): ReactNode {
  const [unsent = 0, refused = 0, conflicts = 0] = [
    useOutboxCount('unsent'),
    useOutboxCount('refused'),
    useOutboxCount('conflicts'),
  ];
  const count = unsent + conflicts;
  const toneUnlessRefused = conflicts > 0 ? 'warning' : 'neutral';
  const badge = count > 0 && <Badge tone={refused > 0 ? 'danger' : toneUnlessRefused}>{count.toLocaleString()}</Badge>;
  return <SidebarLink href="/unsent" icon={CloudUpload} label="Unsent" trailing={badge} />;
}

export const feature: Feature = {
  routes: [
    { path: '/unsent/:key?', component: onDemand(() => import('./unsent-screen.tsx')) },
    { path: '/deleted', component: onDemand(() => import('./deleted-screen.tsx')) },
  ],
  sidebar: {
    footer: () => (
      <>
        <SidebarLink href="/deleted" icon={Trash2} label="Recently deleted" />
        <UnsentLink />
      </>
    ),
  },
  Background: OutboxWatch,
  Settings: onDemand(() => import('./copy-section.tsx')),
  commands: [
    {
      label: 'Show recently deleted',
      icon: Trash2,
      keywords: 'trash bin restore undo',
      run: () => navigate('/deleted'),
    },
    {
      label: 'Show unsent changes',
      icon: CloudUpload,
      keywords: 'outbox refused conflicts',
      run: () => navigate('/unsent'),
    },
  ],
};
