import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { toastFailure } from '#renderer/errands/actions.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';
import { conversationOf, type Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { WorktreeBar } from './worktree-bar.tsx';

function MoveOffer({ runId }: { runId: string }): ReactNode {
  const canMove = useRead(['worktrees', 'canMove', runId], () => call('worktrees.canMove', { runId })).value;
  const move = (
    <Button small variant="primary" onClick={() => toastFailure(call('worktrees.move', { runId }))}>
      Run in a worktree
    </Button>
  );
  return (
    canMove && <Notice action={move}>It need not wait for the folder, if it works on a copy of the last commit.</Notice>
  );
}

export default function ConversationNotice({ run }: { run: Run }): ReactNode {
  if (isOver(run.status)) return <WorktreeBar workspaceId={run.workspaceId} conversation={conversationOf(run)} />;
  return run.waitingFor === 'turn' && !run.inWorktree && <MoveOffer runId={run.id} />;
}
