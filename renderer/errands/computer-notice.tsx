import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { changeComputer } from './actions.ts';

export function ResumeButton(): ReactNode {
  return (
    <Button small onClick={() => changeComputer({ paused: false })}>
      Resume
    </Button>
  );
}

/** Says why this computer takes no errands from a workspace, when that is so. */
export function ComputerNotice({ workspaceId }: { workspaceId: string }): ReactNode {
  const { settings, devices } = useMain('computer');
  const problem = devices[workspaceId]?.problem;
  if (problem) return <Notice tone="warning">This computer is not reachable for errands. {problem}</Notice>;
  return (
    settings.paused && (
      <Notice tone="warning" action={<ResumeButton />}>
        This computer is paused, and starts no errands.
      </Notice>
    )
  );
}
