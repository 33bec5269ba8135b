import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { Card, Muted, Row, Section, Stack } from '#renderer/ui/layout.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { call } from '#shared/ipc/client.ts';
import type { SentMessage } from '#shared/outbox/message.ts';
import styles from './capture.module.css';

function Results({ results }: Required<Pick<SentMessage, 'results'>>): ReactNode {
  if (results.length === 0) return <Muted>Nothing was found.</Muted>;
  return (
    <ol className={styles.results} aria-label="Found">
      {results.map(({ id, name, snippet }) => (
        <li key={id}>
          <Link href={atomRoute(id)}>{name || 'Untitled'}</Link>
          <Muted>{snippet}</Muted>
        </li>
      ))}
    </ol>
  );
}

export function RecentMessages(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { value } = useRead(['outbox', 'messages'], () => call('outbox.messages', { workspaceId }));
  if (!value || value.unsent.length + value.sent.length === 0) return null;
  return (
    <Section title="Recent">
      <Card>
        {value.unsent.map(({ key, text, state, queuedAt }) => (
          <Row key={key}>
            <Link className={styles.line} href={`/unsent/${key}`}>
              {text}
            </Link>
            <Badge tone={state === 'refused' ? 'danger' : 'warning'}>
              {state === 'refused' ? 'Refused' : 'Waiting to send'}
            </Badge>
            <Muted>
              <Time at={queuedAt} />
            </Muted>
          </Row>
        ))}
        {value.sent.map(({ key, text, threadId, sentAt, results }) => (
          <Stack key={key}>
            <Row>
              <Link className={styles.line} href={atomRoute(threadId)}>
                {text}
              </Link>
              <Badge tone="success">Sent</Badge>
              <Muted>
                <Time at={sentAt} />
              </Muted>
            </Row>
            {results && <Results results={results} />}
          </Stack>
        ))}
      </Card>
    </Section>
  );
}
