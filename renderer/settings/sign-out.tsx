import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { eraseReplica } from '#renderer/replica/open.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, Form } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Actions, Muted } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';

async function eraseCopy(workspaceId: string): Promise<void> {
  // Remembered choices, and the list that was last on screen.
  for (const key of Object.keys(localStorage)) if (key.includes(workspaceId)) localStorage.removeItem(key);
  await eraseReplica(workspaceId);
}

export function SignOut({ workspace, onClose }: { workspace: WorkspaceSummary; onClose(): void }): ReactNode {
  const [erase, setErase] = useState(false);
  const unsent = useMain('outbox')[workspace.id]?.unsent ?? 0;

  const signOut = useAction(async () => {
    await call('workspaces.signOut', { id: workspace.id, erase });
    onClose();
    if (erase) await eraseCopy(workspace.id);
  });

  return (
    <Dialog title={`Sign out of ${workspace.label}?`} onClose={onClose}>
      <Form onSubmit={signOut.run}>
        <Muted>This computer leaves the account, and its errands that are running here stop.</Muted>
        {unsent > 0 && (
          <Notice tone="warning">
            {plural(unsent, 'change has', 'changes have')} not reached the server. Unsent work stays on this computer,
            and is sent when you sign in to this account again.
          </Notice>
        )}
        <Checkbox label="Erase the offline copy from this computer" checked={erase} onChange={setErase} />
        {signOut.failed && <Notice tone="danger">{signOut.failed.error}</Notice>}
        <Actions>
          <Button data-autofocus onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="danger" busy={signOut.busy}>
            Sign out
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
