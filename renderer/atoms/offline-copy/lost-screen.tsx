import { CloudCheck, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Page, Row, Section, Stack } from '#renderer/ui/layout.tsx';
import { EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { isChangedSince, type KeptItem } from '#shared/ipc/lost.ts';
import { atomRoute } from '../model/route.ts';
import { inWords, titleOf } from '../model/title.ts';
import { KeptText } from '../outbox/kept-text.tsx';
import { useLostCount } from './use-lost-count.ts';

const PAGE_SIZE = 100;

function describe(item: KeptItem): string {
  if (isChangedSince(item)) return 'Someone has edited the server’s version since. Sending yours replaces that edit.';
  if (item.onServer) return 'The server has an older version.';
  return item.atom.type === 'secret'
    ? 'Not on the server. Its value was never on this computer.'
    : 'Not on the server.';
}

function LostRow({ item, onSend, onDiscard }: { item: KeptItem; onSend(): void; onDiscard(): void }): ReactNode {
  const { atom, onServer } = item;
  const title = titleOf(atom);
  return (
    <Stack role="group" aria-label={title}>
      <Row>
        <Grow>
          <strong>{title}</strong>
          <Muted>
            {inWords(atom.type)}, <Time at={Date.parse(atom.updated)} />. {describe(item)}{' '}
            {onServer && <Link href={atomRoute(atom.id)}>Open</Link>}
          </Muted>
        </Grow>
        {atom.content && <CopyButton text={atom.content} label="Copy the text" />}
        <Button small onClick={onSend}>
          Send again
        </Button>
        <IconButton small icon={Trash2} label="Discard" onClick={onDiscard} />
      </Row>
      {atom.content && atom.content !== onServer?.content && <KeptText text={atom.content} />}
    </Stack>
  );
}

export default function LostScreen(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const count = useLostCount();
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { value: items, error } = useRead(['lost', count, limit], () => call('lost.list', { workspaceId, limit }));
  const send = useAction((keys?: number[]) => call('lost.sendAgain', { workspaceId, keys }));
  const discard = useAction(async (keys?: number[]) => {
    const title = `Discard ${plural(keys?.length ?? count, 'item')}?`;
    const detail = 'This computer may hold the only copy. It cannot be brought back.';
    if (await confirm({ title, detail, action: 'Discard', danger: true }))
      await call('lost.discard', { workspaceId, keys });
  });
  const fault = error ?? send.failed?.error ?? discard.failed?.error;

  return (
    <Page title="Lost by the server">
      {fault && <Notice tone="danger">{fault}</Notice>}
      {!items && !error && <Loading />}
      {items?.length === 0 && (
        <EmptyState icon={CloudCheck} title="Nothing is kept aside">
          If the server is ever restored from a backup, what it lost waits here.
        </EmptyState>
      )}
      {items && items.length > 0 && (
        <Section
          title="Kept on this computer"
          hint="The server was restored from a backup that lacks these. “Send all again” skips any item that has been edited there since."
          actions={
            <>
              <Button
                small
                busy={send.busy}
                disabled={count <= limit && items.every(isChangedSince)}
                onClick={() => send.run()}
              >
                Send all again
              </Button>
              <Button small onClick={() => discard.run()}>
                Discard all…
              </Button>
            </>
          }
        >
          <Card>
            {items.map((item) => (
              <LostRow
                key={item.key}
                item={item}
                onSend={() => send.run([item.key])}
                onDiscard={() => discard.run([item.key])}
              />
            ))}
          </Card>
        </Section>
      )}
      {count > limit && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more ({(count - limit).toLocaleString()} left)</Button>
      )}
    </Page>
  );
}
