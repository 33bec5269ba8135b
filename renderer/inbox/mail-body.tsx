import { type ReactNode, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Markdown } from '#renderer/ui/markdown/markdown.tsx';
import { relayUrl } from '#shared/http/relay.ts';
import { call } from '#shared/ipc/client.ts';
import { bytesPath, filesRelayId } from '#shared/outbox/files.ts';
import type { Mail } from '#shared/outbox/inbox.ts';
import styles from './inbox.module.css';

/** The frame and the relay's own policy each forbid scripts, and the policy forbids every load. */
function HtmlBody({ mail, linkUrl }: { mail: Mail; linkUrl: string }): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [wantsText, setWantsText] = useState(false);
  const file = { id: `mail:${mail.id}`, version: '', linkUrl };
  const { value: opened } = useRead(['mail-page', mail.id, linkUrl], () => call('files.open', { workspaceId, file }));
  const isDrawn = opened?.ok && !wantsText;
  return (
    <Stack>
      {isDrawn ? (
        <iframe
          className={styles.frame}
          title="The mail as it was drawn"
          sandbox="allow-popups"
          src={relayUrl(filesRelayId(workspaceId), bytesPath(file.id, 'page'))}
        />
      ) : (
        <p className={styles.text}>{mail.text}</p>
      )}
      {opened?.ok === false && <Muted>Only the text is shown. {opened.error}</Muted>}
      {opened?.ok && (
        <Row>
          {isDrawn && <Muted>Remote images and scripts are blocked.</Muted>}
          <Grow />
          <Button small variant="ghost" onClick={() => setWantsText(!wantsText)}>
            {wantsText ? 'Show as drawn' : 'Show as text'}
          </Button>
        </Row>
      )}
    </Stack>
  );
}

export function MailBody({ mail }: { mail: Mail }): ReactNode {
  if (mail.htmlUrl) return <HtmlBody mail={mail} linkUrl={mail.htmlUrl} />;
  return mail.from === 'assistant' ? <Markdown breaks text={mail.text} /> : <p className={styles.text}>{mail.text}</p>;
}
