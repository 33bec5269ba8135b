import { House } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { DueNotices } from './due.ts';
import { HomeScreen } from './home-screen.tsx';
import { useNews } from './use-news.ts';

function HomeLink(): ReactNode {
  const { count } = useNews();
  return (
    <SidebarLink href="/home" icon={House} label="Home" trailing={count > 0 && <Badge tone="accent">{count}</Badge>} />
  );
}

export const feature: Feature = {
  routes: [{ path: '/home', component: HomeScreen }],
  sidebar: { top: HomeLink },
  Background: DueNotices,
  commands: [{ label: 'Go home', icon: House, keywords: 'while you were away', run: () => navigate('/home') }],
};
