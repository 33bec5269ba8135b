import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Row } from '#renderer/ui/layout.tsx';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { call } from '#shared/ipc/client.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { useConflicts } from './use-outbox.ts';

const HistoryDialog = onDemand(() => import('./history-dialog.tsx'));

/** A button that opens the atom's text history. After a conflict it is a notice that says so. */
export function TextHistory({ atom }: { atom: Atom }): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [isOpen, setIsOpen] = useState(false);
  const conflicts = useConflicts().filter(({ atomId }) => atomId === atom.id);
  const dismiss = (): void => {
    for (const { id } of conflicts) void call('outbox.dismissConflict', { workspaceId, id });
  };
  const open = (
    <Button small variant={conflicts.length > 0 ? 'secondary' : 'ghost'} icon={History} onClick={() => setIsOpen(true)}>
      Text history
    </Button>
  );
  return (
    <>
      {conflicts.length === 0 ? (
        open
      ) : (
        <Notice
          tone="warning"
          action={
            <Row>
              {open}
              <Button small onClick={dismiss}>
                Dismiss
              </Button>
            </Row>
          }
        >
          This was also edited elsewhere. Both versions are kept.
        </Notice>
      )}
      {isOpen && <HistoryDialog atom={atom} onClose={() => setIsOpen(false)} />}
    </>
  );
}
