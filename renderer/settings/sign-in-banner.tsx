import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button, RetryButton } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { call } from '#shared/ipc/client.ts';
import { showAccountDialog } from './account-dialog-store.ts';
import { DamageNotices } from './damage-notices.tsx';
import styles from './settings.module.css';

const REASONS = {
  expired: 'no longer accepts your token',
  missing: 'needs its token again, since it was kept only in memory',
  locked: 'has its token in a keyring that is locked',
};

async function unlock(id: string): Promise<void> {
  if (!(await call('workspaces.unlock', id)))
    toast('The keyring is still locked. Unlock it, or sign in again.', { error: true });
}

/** For every account that has lost its sign-in, on screen or not, and for damaged data. */
export function SignInBanner(): ReactNode {
  const { all, connecting } = useMain('workspaces');
  return (
    <div className={styles.banners}>
      <DamageNotices />
      {connecting?.error && (
        <Notice tone="warning">
          {connecting.url}: {connecting.error}
        </Notice>
      )}
      {all.map((workspace) => {
        const { id, label, credential } = workspace;
        if (credential === 'present') return null;
        const actions = (
          <>
            {credential === 'locked' && <RetryButton onClick={() => unlock(id)} />}
            <Button small onClick={() => showAccountDialog({ kind: 'signIn', workspace })}>
              Sign in again
            </Button>
          </>
        );
        return (
          <Notice key={id} tone="warning" action={actions}>
            {label} {REASONS[credential]}. You can go on working; nothing is lost.
          </Notice>
        );
      })}
    </div>
  );
}
