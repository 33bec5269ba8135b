import { GitCommitHorizontal, Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { useRead } from '#renderer/app/use-read.ts';
import { Button } from '#renderer/ui/button.tsx';
import { call } from '#shared/ipc/client.ts';
import type { ConversationId } from '#shared/ipc/ship.ts';
import { CommitDialog } from './commit-dialog.tsx';
import { PushDialog } from './push-dialog.tsx';

/** Renders nothing where the conversation did not work in a repository. */
export function ShipButtons({ workspaceId, conversation }: ConversationId): ReactNode {
  const id = { workspaceId, conversation };
  const [opened, setOpened] = useState<'commit' | 'push'>();
  const worktreeCount = useMain('worktrees').length;
  const isRepository = useRead(['ship', id, worktreeCount], () => call('ship.isRepository', id)).value;
  const close = (): void => setOpened(undefined);
  if (!isRepository) return null;
  return (
    <>
      <Button small icon={GitCommitHorizontal} onClick={() => setOpened('commit')}>
        Commit…
      </Button>
      <Button small icon={Upload} onClick={() => setOpened('push')}>
        Push…
      </Button>
      {opened === 'commit' && <CommitDialog id={id} onPush={() => setOpened('push')} onClose={close} />}
      {opened === 'push' && <PushDialog id={id} onClose={close} />}
    </>
  );
}
