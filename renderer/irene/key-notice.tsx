import type { ReactNode } from 'react';
import { Button, RetryButton } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import type { IreneAgent } from '#shared/ipc/irene.ts';
import { askForAgent } from './agent-dialog-store.ts';
import { refreshSessions } from './data/sessions.ts';

const PROBLEMS = {
  expired: 'The agent no longer accepts its key.',
  missing: 'The agent’s key was kept in memory only, and is needed again.',
  locked: 'The agent’s key is in a keyring that is locked. Unlock it and try again.',
};

/** Shown in place of `children` when the key is at fault, since their errors would only follow from that. */
export function KeyNotice({ agent, children }: { agent: IreneAgent; children: ReactNode }): ReactNode {
  if (agent.credential === 'present') return children;
  if (agent.source === 'environment')
    return <Notice tone="warning">The agent does not accept IRENE_KEY. Correct it and start the app again.</Notice>;
  const action = (
    <>
      {agent.credential === 'locked' && <RetryButton onClick={() => refreshSessions(agent.id)} />}
      <Button small onClick={() => askForAgent(agent)}>
        Sign in again
      </Button>
    </>
  );
  return (
    <Notice tone="warning" action={action}>
      {PROBLEMS[agent.credential]}
    </Notice>
  );
}
