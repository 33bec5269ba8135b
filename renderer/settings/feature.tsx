import { Monitor, Moon, Power, Settings, Sun } from 'lucide-react';
import type { Feature } from '#renderer/app/feature.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { SidebarLink } from '#renderer/ui/sidebar.tsx';
import { call } from '#shared/ipc/client.ts';
import { AccountDialogs } from './account-dialogs.tsx';
import { SignInBanner } from './sign-in-banner.tsx';
import { WorkspaceSwitcher } from './workspace-switcher.tsx';

const THEME_ICONS = { light: Sun, dark: Moon, system: Monitor } as const;

export const feature: Feature = {
  routes: [{ path: '/settings', component: onDemand(() => import('./settings-screen.tsx')) }],
  sidebar: { head: WorkspaceSwitcher, footer: () => <SidebarLink href="/settings" icon={Settings} label="Settings" /> },
  Banner: SignInBanner,
  Welcome: onDemand(() => import('./welcome.tsx')),
  Background: AccountDialogs,
  commands: [
    {
      label: 'Open Settings',
      icon: Settings,
      keywords: 'preferences account diagnostics',
      run: () => navigate('/settings'),
    },
    ...(['light', 'dark', 'system'] as const).map((theme) => ({
      label: `Use the ${theme} theme`,
      icon: THEME_ICONS[theme],
      run: () => call('app.setPreferences', { theme }),
    })),
    { label: 'Quit Worklyn Companion', icon: Power, run: () => call('app.quit') },
  ],
};
