import { ArchiveRestore, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { readAgain, useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { openReplica } from '#renderer/replica/open.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Card, Grow, Muted, Page, Row, Stack } from '#renderer/ui/layout.tsx';
import { Badge, EmptyState, Loading, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import { DELETED_KEPT_DAYS, type DeletedItem } from '#shared/outbox/deleted.ts';
import { inWords, titleOf } from '../model/title.ts';
import styles from './outbox.module.css';

const PAGE_SIZE = 100;

async function readDeleted(workspaceId: string, limit: number): Promise<{ items: DeletedItem[]; hasMore: boolean }> {
  const noted = await call('outbox.deleted', { workspaceId, limit });
  const shown = await openReplica(workspaceId).getMany(noted.map(({ id }) => id));
  return { items: noted.filter((_item, at) => !shown[at]), hasMore: noted.length === limit };
}

function DeletedRow({ item }: { item: DeletedItem }): ReactNode {
  const workspace = useWorkspace();
  const { id, type, at, isRestoring, refusal } = item;
  const restore = useAction(() => openReplica(workspace.id).edit([{ patch: { id, type, set: { deleted: false } } }]));
  const fault = restore.failed?.error ?? (refusal && `Not restored. ${refusal}`);
  return (
    <Stack role="group" aria-label={titleOf(item)} className={styles.item}>
      <Row>
        <Grow>
          <strong>{titleOf(item)}</strong> <Badge>{inWords(type)}</Badge>
        </Grow>
        <Muted>
          <Time at={at} />
        </Muted>
        {isRestoring ? (
          <Badge tone="accent">Back once the server has it</Badge>
        ) : (
          <Button small icon={ArchiveRestore} onClick={restore.run}>
            Restore
          </Button>
        )}
      </Row>
      {fault && <p className={styles.reason}>{fault}</p>}
    </Stack>
  );
}

export default function DeletedScreen(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [limit, setLimit] = useState(PAGE_SIZE);
  const { value, error } = useRead(['outbox', 'deleted', limit], () => readDeleted(workspaceId, limit));
  useEffect(() => openReplica(workspaceId).onChange(() => void readAgain(['outbox', 'deleted'])), [workspaceId]);
  const rule = `An item stays here for ${DELETED_KEPT_DAYS} days. Restoring it brings back everything that was under it.`;

  return (
    <Page title="Recently deleted">
      {error && <Notice tone="danger">{error}</Notice>}
      {!value && !error && <Loading />}
      {value?.items.length === 0 && (
        <EmptyState icon={Trash2} title="Nothing was deleted lately">
          {rule}
        </EmptyState>
      )}
      {value && value.items.length > 0 && (
        <Stack>
          <Muted>{rule}</Muted>
          <Card>
            {value.items.map((item) => (
              <DeletedRow key={item.id} item={item} />
            ))}
          </Card>
        </Stack>
      )}
      {value?.hasMore && <Button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more</Button>}
    </Page>
  );
}
