import { union } from 'es-toolkit';
import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { eraseDraftsUnder } from '#renderer/app/use-draft.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Form, Input } from '#renderer/ui/fields.tsx';
import { Actions } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { toastFailure } from './actions.ts';
import type { Conversation } from './conversations.ts';

export function RenameDialog({ conversation, onClose }: { conversation: Conversation; onClose(): void }): ReactNode {
  const [title, setTitle] = useState(conversation.title);
  const rename = useAction(async () => {
    const renamed = await call('errands.rename', { id: conversation.current.id, title });
    if (renamed.ok) onClose();
    return renamed;
  });
  return (
    <Dialog title="Rename the errand" onClose={onClose}>
      <Form onSubmit={rename.run}>
        <Field label="Name">
          <Input
            data-autofocus
            value={title}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setTitle(target.value)}
          />
        </Field>
        {rename.failed && <Notice tone="danger">{rename.failed.error}</Notice>}
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={rename.busy}>
            Rename
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

async function askAndDelete({ id, title, runs, current }: Conversation): Promise<boolean> {
  const isOnlyCopy = runs.some(({ delivery }) => delivery === 'undelivered');
  const detail = [
    `“${title}” is erased from this computer’s history, with its replies, steps and attachments.`,
    isOnlyCopy && 'It holds an undelivered answer, which the server does not have.',
    'The folder, the server’s record and the agent’s own session files stay as they are.',
  ];
  const question = { title: 'Delete this errand?', detail: detail.filter(Boolean).join(' '), action: 'Delete' };
  if (!(await confirm({ ...question, danger: true }))) return false;
  const deleted = await call('errands.delete', { id: current.id });
  await toastFailure(deleted);
  const runIds = runs.map((run) => run.id);
  if (deleted.ok) await Promise.all(union([id], runIds).map(eraseDraftsUnder));
  return deleted.ok;
}

interface ManageButtonsProps {
  conversation: Conversation;
  small?: boolean;
  /** Its owner shows `RenameDialog`, which has to outlive a row that scrolls away. */
  onRename(): void;
  onDeleted?(): void;
}

export function ManageButtons({ conversation, small, onRename, onDeleted }: ManageButtonsProps): ReactNode {
  const isSettled = conversation.runs.every(({ status, delivery }) => isOver(status) && delivery !== 'pending');
  return (
    <>
      <IconButton small={small} icon={Pencil} label="Rename…" onClick={onRename} />
      <IconButton
        small={small}
        icon={Trash2}
        label="Delete…"
        title={isSettled ? 'Delete…' : 'It can be deleted once it has ended and the server has its answer'}
        disabled={!isSettled}
        onClick={async () => (await askAndDelete(conversation)) && onDeleted?.()}
      />
    </>
  );
}
