import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';

export function DamageNotices(): ReactNode {
  return useMain('damage').map(({ folder, text }) => {
    const actions = (
      <>
        <Button small onClick={() => call('damage.show', folder)}>
          Show folder
        </Button>
        <Button small onClick={() => call('damage.dismiss', folder)}>
          Dismiss
        </Button>
      </>
    );
    return (
      <Notice key={folder} tone="warning" action={actions}>
        {text}
      </Notice>
    );
  });
}
