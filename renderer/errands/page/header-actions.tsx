import { FolderOpen, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { toastFailure } from '../actions.ts';
import type { Conversation } from '../conversations.ts';
import { ManageButtons, RenameDialog } from '../manage-buttons.tsx';
import { conversationActions } from '../run-actions.ts';
import { StatusBadge } from '../run-status.tsx';

export function HeaderActions({ conversation }: { conversation: Conversation<Run> }): ReactNode {
  const { current, runs } = conversation;
  const [isRenaming, setRenaming] = useState(false);
  const stop = useAction(() => toastFailure(call('errands.stop', { id: current.id })));
  const inFolder = runs.findLast(({ access }) => access);
  return (
    <>
      <StatusBadge run={current} />
      {[...conversationActions].map(([name, Action]) => (
        <Action key={name} run={current} />
      ))}
      {/* An errand here has its Stop in the composer. */}
      {current.place !== 'here' && !isOver(current.status) && (
        <Button icon={Square} busy={stop.busy} onClick={() => stop.run()}>
          Stop
        </Button>
      )}
      {inFolder && (
        <IconButton
          icon={FolderOpen}
          label="Show the folder"
          onClick={() => call('errands.showFolderOf', { id: inFolder.id })}
        />
      )}
      <ManageButtons
        conversation={conversation}
        onRename={() => setRenaming(true)}
        onDeleted={() => navigate('/errands', { replace: true })}
      />
      {isRenaming && <RenameDialog conversation={conversation} onClose={() => setRenaming(false)} />}
    </>
  );
}
