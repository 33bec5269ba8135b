import { CheckCheck, Inbox, Paperclip } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useParams } from 'wouter';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button, RetryButton } from '#renderer/ui/button.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { VirtualList } from '#renderer/ui/virtual-list.tsx';
import { call } from '#shared/ipc/client.ts';
import { type Mail, summarize } from '#shared/outbox/inbox.ts';
import { AssistantBar } from './assistant-bar.tsx';
import styles from './inbox.module.css';
import { MailView } from './mail-view.tsx';
import { useInbox } from './use-inbox.ts';

const PAGE_SIZE = 50;

function MailRow({ mail }: { mail: Mail }): ReactNode {
  const { sender, summary, route } = summarize(mail);
  return (
    <ListRow
      href={route}
      leading={
        mail.isRead ? (
          <span className={styles.dot} />
        ) : (
          <span role="img" aria-label="Unread" className={styles.unreadDot} />
        )
      }
      title={sender}
      detail={mail.subject ? `${summary} — ${mail.text.slice(0, 140)}` : summary}
      trailing={
        <>
          {mail.file && <Paperclip role="img" aria-label="Has a file" />}
          <Time at={mail.created} />
        </>
      }
    />
  );
}

export default function InboxScreen(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { id: openId } = useParams();
  const { revision, unreadCount } = useInbox();
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { value: page, error } = useRead(['inbox', limit, openId, revision], () =>
    call('inbox.read', { workspaceId, limit, throughId: openId }),
  );
  const { value: refreshed, retry } = useRead(['new-mail'], async () => {
    const [mail] = await Promise.all([
      call('inbox.refresh', { workspaceId }),
      call('inbox.refreshAssistant', { workspaceId }),
    ]);
    return mail;
  });
  const older = useAction(() => {
    setLimit(limit + PAGE_SIZE);
    return call('inbox.loadOlder', { workspaceId });
  });

  const { messages = [], assistant } = page ?? {};
  const open = messages.find(({ id }) => id === openId);
  if (open) return <MailView key={open.id} mail={open} />;

  const fault = error ?? older.failed?.error ?? (refreshed?.ok === false ? refreshed.error : undefined);
  return (
    <Page
      fill
      title="Inbox"
      actions={
        unreadCount > 0 && (
          <Button small icon={CheckCheck} onClick={() => call('inbox.markRead', { workspaceId })}>
            Mark all as read
          </Button>
        )
      }
    >
      {assistant !== undefined && <AssistantBar assistant={assistant} />}
      {fault && (
        <div className={styles.strip}>
          <Notice tone="warning" action={<RetryButton onClick={retry} />}>
            Only the mail on this computer is shown. {fault}
          </Notice>
        </div>
      )}
      {!page?.isKnown && !fault && <Loading />}
      {page?.isKnown && messages.length === 0 && (
        <EmptyState icon={Inbox} title="No messages yet">
          What you say with your assistant, and mail sent to its address, is listed here.
        </EmptyState>
      )}
      {messages.length > 0 && (
        <VirtualList
          label="Messages"
          count={messages.length}
          renderRow={(index) => <MailRow mail={messages[index] as Mail} />}
        />
      )}
      {page?.hasOlder && (
        <div className={styles.strip}>
          <Button small busy={older.busy} onClick={older.run}>
            Show older messages
          </Button>
        </div>
      )}
    </Page>
  );
}
