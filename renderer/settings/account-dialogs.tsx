import type { ReactNode } from 'react';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { showAccountDialog, useAccountDialog } from './account-dialog-store.ts';
import { KeepReachable } from './keep-reachable.tsx';
import { SignInForm } from './sign-in-form.tsx';
import { SignOut } from './sign-out.tsx';

const close = (): void => showAccountDialog(undefined);

export function AccountDialogs(): ReactNode {
  const { open } = useAccountDialog();
  switch (open?.kind) {
    case 'signIn':
      return (
        <Dialog title={open.workspace ? 'Sign in again' : 'Sign in to a Worklyn server'} onClose={close}>
          <SignInForm again={open.workspace} onCancel={close} />
        </Dialog>
      );
    case 'signOut':
      return <SignOut workspace={open.workspace} onClose={close} />;
    case 'keepReachable':
      return <KeepReachable workspaceId={open.workspaceId} onClose={close} />;
    default:
      return null;
  }
}
