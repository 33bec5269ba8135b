import { Bot } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button, LinkButton } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Form, Input } from '#renderer/ui/fields.tsx';
import { Actions, Grow, Muted, Row } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { type Assistant, MAX_ASSISTANT_NAME_CHARACTERS } from '#shared/worklyn/message.ts';
import styles from './inbox.module.css';

function SetUpDialog({ assistant, onClose }: { assistant: Assistant | null; onClose(): void }): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [name, setName] = useState('');
  const create = useAction(async () => {
    const made = await call('inbox.createAssistant', { workspaceId, name });
    if (made.ok) onClose();
    return made;
  });
  return (
    <Dialog title="Get a mail address" onClose={onClose}>
      <Form onSubmit={create.run}>
        <Muted>Mail sent to your assistant’s address arrives here. An account gets one address, for good.</Muted>
        {!assistant && (
          <Field label="Assistant’s name" hint="The address is made from it. Leave it empty for the usual name.">
            <Input
              data-autofocus
              maxLength={MAX_ASSISTANT_NAME_CHARACTERS}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
        )}
        {create.failed && <Notice tone="danger">{create.failed.error}</Notice>}
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={create.busy}>
            Make the address
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

export function AssistantBar({ assistant }: { assistant: Assistant | null }): ReactNode {
  const { kind } = useWorkspace();
  const [isSettingUp, setIsSettingUp] = useState(false);
  const withoutAddress = kind === 'local' ? 'A mail address needs an account on a server' : 'No mail address yet';
  return (
    <Row className={styles.assistant}>
      <Bot />
      <strong>{assistant?.name ?? 'Your assistant'}</strong>
      <Muted>{assistant?.email ?? withoutAddress}</Muted>
      {assistant?.email && <CopyButton text={assistant.email} label="Copy the address" />}
      <Grow />
      {!assistant?.email && kind === 'server' && (
        <Button small onClick={() => setIsSettingUp(true)}>
          Get an address…
        </Button>
      )}
      <LinkButton small href="/capture">
        Write
      </LinkButton>
      {isSettingUp && <SetUpDialog assistant={assistant} onClose={() => setIsSettingUp(false)} />}
    </Row>
  );
}
