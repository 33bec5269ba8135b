import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, Form } from '#renderer/ui/fields.tsx';
import { Actions, Muted } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';

/** The one step after signing in that lets errands arrive after a reboot, with nobody at the computer. */
export function KeepReachable({ workspaceId, onClose }: { workspaceId: string; onClose(): void }): ReactNode {
  const inMemory = useMain('workspaces').all.find(({ id }) => id === workspaceId)?.tokenPlace === 'memory';
  const [startAtLogin, setStartAtLogin] = useState(true);
  const [stayAwakeOnMains, setStayAwakeOnMains] = useState(true);
  const [keepToken, setKeepToken] = useState(true);

  const apply = useAction(async () => {
    if (inMemory && keepToken) await call('workspaces.keepToken', workspaceId);
    await call('app.setPreferences', { startAtLogin, stayAwakeOnMains });
    onClose();
  });

  return (
    <Dialog title="Keep this computer reachable" onClose={onClose}>
      <Form onSubmit={apply.run}>
        <Muted>Errands can run here only while this computer is awake and the app is running and signed in.</Muted>
        <Checkbox label="Start in the tray at login" checked={startAtLogin} onChange={setStartAtLogin} />
        <Checkbox
          label="Stay awake on mains power"
          hint="The screen can still turn off."
          checked={stayAwakeOnMains}
          onChange={setStayAwakeOnMains}
        />
        {inMemory && (
          <Checkbox
            label="Remember the token in a private file"
            hint="This computer has no keyring. The file is not encrypted, so programs that you run could read it."
            checked={keepToken}
            onChange={setKeepToken}
          />
        )}
        {apply.failed && <Notice tone="danger">{apply.failed.error}</Notice>}
        <Actions>
          <Button onClick={onClose}>Not now</Button>
          <Button type="submit" variant="primary" busy={apply.busy}>
            Keep it reachable
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
