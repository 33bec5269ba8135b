import { Zap } from 'lucide-react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';

export const feature: Feature = {
  routes: [{ path: '/capture', component: onDemand(() => import('./capture-screen.tsx')) }],
  sidebar: { top: () => <SidebarLink href="/capture" icon={Zap} label="Quick capture" /> },
  commands: [{ label: 'Quick capture', icon: Zap, keywords: 'send message remember', run: () => navigate('/capture') }],
};
