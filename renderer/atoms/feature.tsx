import { Plus, Ticket } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { onDemand, preloadOnFirstUse } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { Background } from './background.tsx';
import { CreateDialog, openDialog } from './dialogs.tsx';
import { ListScreen } from './list/list-screen.tsx';
import { LISTS } from './list/lists.ts';
import { CREATABLE_TYPES } from './model/types.ts';
import { SyncState } from './sync-state.tsx';

const DetailScreen = onDemand(() => import('./detail/detail-screen.tsx'));
preloadOnFirstUse(DetailScreen, CreateDialog);

function ListLinks(): ReactNode {
  return LISTS.map(({ name, icon, title }) => (
    <SidebarLink key={name} href={`/list/${name}`} icon={icon} label={title} />
  ));
}

export const feature: Feature = {
  routes: [
    { path: '/list/:name', component: ListScreen },
    { path: '/atom/:id/:part?', component: DetailScreen },
  ],
  sidebar: { workspace: ListLinks, footer: SyncState },
  Background,
  commands: [
    ...CREATABLE_TYPES.map((type) => ({
      label: `New ${type}`,
      icon: Plus,
      keywords: 'create add',
      run: () => openDialog({ kind: 'create', type }),
    })),
    ...LISTS.map(({ name, title, icon }) => ({
      label: `Go to ${title}`,
      icon,
      keywords: 'open list',
      run: () => navigate(`/list/${name}`),
    })),
    {
      label: 'Accept an invite',
      icon: Ticket,
      keywords: 'link shared join',
      run: () => openDialog({ kind: 'invite' }),
    },
  ],
};
