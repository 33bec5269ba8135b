import { create } from 'zustand';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';

type AccountDialog =
  | { kind: 'signIn'; workspace?: WorkspaceSummary }
  | { kind: 'signOut'; workspace: WorkspaceSummary }
  | { kind: 'keepReachable'; workspaceId: string };

/** Outside React, since signing in remounts the whole shell. */
export const useAccountDialog = create<{ open?: AccountDialog }>(() => ({}));

export function showAccountDialog(open: AccountDialog | undefined): void {
  useAccountDialog.setState({ open });
}
