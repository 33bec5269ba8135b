import { partition } from 'es-toolkit';
import { CloudCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useParams } from 'wouter';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { Card, Grow, Muted, Page, Row, Section, Stack } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import { atomRoute } from '../model/route.ts';
import { KeptText } from './kept-text.tsx';
import UnsentList from './unsent-list.tsx';
import { confirmDiscard } from './unsent-row.tsx';
import { useAtomNames } from './use-atom-names.ts';
import { useConflicts, useOutboxCount, useUnsent } from './use-outbox.ts';

const PAGE_SIZE = 100;

function Conflicts(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const conflicts = useConflicts();
  const names = useAtomNames(conflicts.map(({ atomId }) => atomId));
  if (conflicts.length === 0) return null;
  return (
    <Section
      title="Both versions kept"
      hint="This text was written elsewhere while you changed the same words. Open the item to compare both, and settle them."
    >
      <Card>
        {conflicts.map(({ id, atomId, text, at }) => (
          <Stack key={id}>
            <Row>
              <Grow>
                <Link href={atomRoute(atomId)}>{names.get(atomId) ?? 'Open'}</Link>
              </Grow>
              <Muted>
                <Time at={at} />
              </Muted>
              <Button small onClick={() => call('outbox.dismissConflict', { workspaceId, id })}>
                Dismiss
              </Button>
              <CopyButton text={text} label="Copy the text" />
            </Row>
            <KeptText text={text} />
          </Stack>
        ))}
      </Card>
    </Section>
  );
}

export default function UnsentScreen(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { value: items, error } = useUnsent(limit);
  const [unsent = 0, conflicts, problem] = [
    useOutboxCount('unsent'),
    useOutboxCount('conflicts'),
    useOutboxCount('problem'),
  ];
  const { key: currentKey } = useParams();
  const [questions, others] = partition(items ?? [], ({ isQuestion }) => Boolean(isQuestion));
  const [refused, waiting] = partition(others, ({ state }) => state === 'refused');
  const retry = useAction((chosen: UnsentItem[]) =>
    call('outbox.retry', { workspaceId, keys: chosen.map(({ key }) => key) }),
  );
  const discard = useAction(() => confirmDiscard(workspaceId, refused));
  const fault = error ?? retry.failed?.error ?? discard.failed?.error;

  return (
    <Page title="Unsent">
      {fault && <Notice tone="danger">{fault}</Notice>}
      {!items && !error && <Loading />}
      {items?.length === 0 && !conflicts && (
        <EmptyState icon={CloudCheck} title="Everything is sent">
          Changes that you make offline wait here, saved on this computer, until the server has them.
        </EmptyState>
      )}
      {questions.length > 0 && (
        <Section title="Delete anyway?" hint="These items stay until you decide.">
          <UnsentList currentKey={currentKey} items={questions} />
        </Section>
      )}
      {refused.length > 0 && (
        <Section
          title="Refused"
          hint="These are kept until you retry or discard them."
          actions={
            refused.length > 1 && (
              <>
                <Button small onClick={() => retry.run(refused)}>
                  Retry these
                </Button>
                <Button small onClick={discard.run}>
                  Discard these…
                </Button>
              </>
            )
          }
        >
          <UnsentList currentKey={currentKey} items={refused} />
        </Section>
      )}
      <Conflicts />
      {waiting.length > 0 && (
        <Section title="Waiting" hint="Saved on this computer, and sent as soon as they can be.">
          {problem && (
            <Notice
              tone="warning"
              action={
                <Button small onClick={() => retry.run([])}>
                  Try now
                </Button>
              }
            >
              {problem}
            </Notice>
          )}
          <UnsentList currentKey={currentKey} items={waiting} />
        </Section>
      )}
      {unsent > limit && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show more ({(unsent - limit).toLocaleString()} left)
        </Button>
      )}
    </Page>
  );
}
