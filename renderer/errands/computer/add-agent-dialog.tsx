import { type ReactNode, useState } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Form, Input } from '#renderer/ui/fields.tsx';
import { Actions } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { MAX_NAME_CHARACTERS } from '#shared/ipc/errands.ts';

export function AddAgentDialog({ onClose }: { onClose(): void }): ReactNode {
  const [label, setLabel] = useState('');
  const [command, setCommand] = useState('');
  const add = useAction(async () => {
    const added = await call('computer.addAgent', { label, command });
    if (added.ok) onClose();
    return added;
  });
  return (
    <Dialog title="Add an agent" onClose={onClose}>
      <Form onSubmit={add.run}>
        <Field label="Agent’s name">
          <Input
            data-autofocus
            placeholder="Qwen Code"
            maxLength={MAX_NAME_CHARACTERS}
            value={label}
            onChange={({ target }) => setLabel(target.value)}
          />
        </Field>
        <Field label="Command" hint="What starts it speaking the Agent Client Protocol (ACP).">
          <Input
            placeholder="qwen --acp"
            spellCheck={false}
            value={command}
            onChange={({ target }) => setCommand(target.value)}
          />
        </Field>
        <Notice tone="warning">
          The app cannot vouch for this agent or confine it. It runs only in the folders where you allow it, under
          Folder options.
        </Notice>
        {add.failed && <Notice tone="danger">{add.failed.error}</Notice>}
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={add.busy}>
            Add agent
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
