import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { StoredFile } from '#renderer/files/stored-file.tsx';
import { IconButton, LinkButton } from '#renderer/ui/button.tsx';
import { formatDate } from '#renderer/ui/format.ts';
import { Grow, Muted, Page, Row, Section } from '#renderer/ui/layout.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { call } from '#shared/ipc/client.ts';
import { type Mail, replyAddress, senderOf } from '#shared/outbox/inbox.ts';
import { MessageComposer } from './capture/composer.tsx';
import { MailBody } from './mail-body.tsx';

export function MailView({ mail }: { mail: Mail }): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { id, isRead, task, file, email } = mail;
  const address = replyAddress(mail);
  useEffect(() => {
    if (!isRead) void call('inbox.markRead', { workspaceId, id });
  }, [workspaceId, id, isRead]);

  return (
    <Page
      title={mail.subject || task?.name || 'Message'}
      leading={<IconButton small icon={ArrowLeft} label="Back to the inbox" onClick={() => navigate('/inbox')} />}
      actions={
        task && (
          <LinkButton small href={atomRoute(task.id)}>
            Open its task
          </LinkButton>
        )
      }
    >
      <Row>
        <Grow>
          <strong>{senderOf(mail)}</strong>
          {email && email !== senderOf(mail) && <Muted>{email}</Muted>}
        </Grow>
        <Muted>{formatDate(mail.created)}</Muted>
      </Row>
      <MailBody mail={mail} />
      {file && (
        <Section title={file.name}>
          <StoredFile
            file={{ id: file.id, version: '', linkUrl: file.url }}
            name={file.name}
            type={file.type ?? undefined}
          />
        </Section>
      )}
      <MessageComposer
        draftName={`reply-${id}`}
        address={address}
        label="Reply"
        placeholder={`Reply to ${address.to[0] ?? (task ? 'this task' : 'your assistant')}…`}
        onQueued={() => toast('Your reply is saved, and is sent as soon as it can be.')}
      />
    </Page>
  );
}
