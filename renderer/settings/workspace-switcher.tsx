import { ChevronDown, Cloud, Laptop, Plus, Power } from 'lucide-react';
import type { ReactNode } from 'react';
import logo from '#renderer/app/logo.png';
import { useMain } from '#renderer/app/main-state.ts';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Menu } from '#renderer/ui/menu.tsx';
import { call } from '#shared/ipc/client.ts';
import { showAccountDialog } from './account-dialog-store.ts';
import styles from './settings.module.css';

export const WORKSPACE_ICONS = { local: Laptop, server: Cloud } as const;

export function WorkspaceSwitcher(): ReactNode {
  const shown = useWorkspace();
  const { all } = useMain('workspaces');
  const goHome = (): void => navigate('/');
  return (
    <Menu
      align="start"
      trigger={
        <Button variant="ghost" className={styles.switcher} aria-label={`Workspace: ${shown.label}`}>
          <img src={logo} alt="" width={20} height={20} />
          <span>{shown.label}</span>
          <ChevronDown size={13} />
        </Button>
      }
      items={[
        ...all.map(({ id, kind, label, userId }) => ({
          label,
          detail: kind === 'server' ? userId : undefined,
          icon: WORKSPACE_ICONS[kind],
          checked: id === shown.id,
          run: () => call('workspaces.show', id).then(goHome),
        })),
        !all.some(({ kind }) => kind === 'local') && {
          label: 'Open the local workspace',
          icon: Laptop,
          run: () => call('workspaces.openLocal', { sample: false }).then(goHome),
        },
        'separator',
        { label: 'Sign in to a server…', icon: Plus, run: () => showAccountDialog({ kind: 'signIn' }) },
        { label: 'Quit', icon: Power, run: () => call('app.quit') },
      ]}
    />
  );
}
