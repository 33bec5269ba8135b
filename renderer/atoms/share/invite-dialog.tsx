import { type ReactNode, useState } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Field, Form, Input } from '#renderer/ui/fields.tsx';
import { Actions } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { relayTransport } from '#shared/http/relay.ts';
import { acceptInvite } from '#shared/worklyn/invite-client.ts';
import { readInvite } from './invite-link.ts';

const UNAVAILABLE = 'This invite is unknown, has expired, or was used by someone else. Ask for a new link.';

export default function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const workspace = useWorkspace();
  const [link, setLink] = useState('');

  const { run, busy, failed } = useAction(async () => {
    const token = readInvite(link, workspace.url);
    const accepted = token.ok ? await acceptInvite(relayTransport(workspace.id), token.value) : token;
    if (accepted.ok) {
      onClose();
      navigate('/list/shared');
      toast('Invite accepted.');
    }
    return accepted;
  });

  return (
    <Dialog title="Accept an invite" onClose={onClose}>
      <Form onSubmit={run}>
        <Field label="Invite link" hint="A link works once. What it shares will show under Shared with me.">
          <Input data-autofocus value={link} onChange={({ target }) => setLink(target.value)} />
        </Field>
        {failed && <Notice tone="danger">{failed.code === 'notFound' ? UNAVAILABLE : failed.error}</Notice>}
        <Actions>
          <Button type="submit" variant="primary" disabled={!link.trim()} busy={busy}>
            Accept
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
