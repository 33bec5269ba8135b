import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { openReplica } from '#renderer/replica/open.ts';
import { Button } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Badge, EmptyState, Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { TextVersion } from '#shared/outbox/edit.ts';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { KeptText } from './kept-text.tsx';

const ORIGINS = { typed: 'Typed here', replaced: 'Before your edit', conflict: 'Written elsewhere' };

export default function HistoryDialog({ atom, onClose }: { atom: Atom; onClose(): void }): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { value: versions, error } = useRead(['text-history', atom.id], () =>
    call('outbox.history', { workspaceId, atomId: atom.id }),
  );
  const restore = useAction(async ({ field, text }: TextVersion) => {
    const patch = { id: atom.id, type: atom.type, set: { [field]: text } };
    const restored = await openReplica(workspaceId).edit([{ patch, base: { [field]: atom[field] ?? '' } }]);
    if (restored.ok) onClose();
    return restored;
  });
  const fault = error ?? restore.failed?.error;

  return (
    <Dialog wide title="Text history on this computer" onClose={onClose}>
      {fault && <Notice tone="danger">{fault}</Notice>}
      {versions?.length === 0 && (
        <EmptyState icon={History} title="No versions yet">
          Text that you type or replace on this computer is kept here.
        </EmptyState>
      )}
      {versions?.map((version) => {
        const { id, field, text, origin, at } = version;
        const isCurrent = atom[field] === text;
        return (
          <Stack key={id}>
            <Row>
              <Badge tone={origin === 'conflict' ? 'warning' : 'neutral'}>{ORIGINS[origin]}</Badge>
              <Muted>
                {field === 'name' ? 'Title' : 'Text'} · {formatDate(at)}
                {isCurrent && ' · current'}
              </Muted>
              <Grow />
              {!isCurrent && canWrite(atom.role) && (
                <Button small onClick={() => restore.run(version)}>
                  Use this version
                </Button>
              )}
              <CopyButton text={text} label="Copy the text" />
            </Row>
            <KeptText text={text} />
          </Stack>
        );
      })}
    </Dialog>
  );
}
