import { Download, FilePlus, RotateCw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from '#renderer/app/navigation.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { TransferBar } from '#renderer/files/progress-bar.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { CopyButton } from '#renderer/ui/copy-button.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Grow, Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Badge, Notice } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import type { Result } from '#shared/result.ts';
import { atomRoute } from '../model/route.ts';
import { KeptText } from './kept-text.tsx';
import styles from './outbox.module.css';

export async function confirmDiscard(workspaceId: string, items: UnsentItem[]): Promise<Result | undefined> {
  const isSure = await confirm({
    title: `Discard ${items.length === 1 ? 'this change' : plural(items.length, 'change')}?`,
    detail: 'What is discarded is never sent. Copy any text and save any file that you want to keep first.',
    action: 'Discard',
    danger: true,
  });
  return isSure ? call('outbox.discard', { workspaceId, keys: items.map(({ key }) => key) }) : undefined;
}

const scrollTo = (row: HTMLElement | null): void => row?.scrollIntoView({ block: 'center' });

/** `atomName` is absent for an atom that cannot be opened. */
export function UnsentRow({
  item,
  atomName,
  isCurrent,
}: {
  item: UnsentItem;
  atomName?: string;
  isCurrent?: boolean;
}): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { key, action, atomId = '', text, files, reason } = item;
  const act = useAction((work: () => Promise<unknown>) => work());
  const retry = (): unknown => act.run(() => call('outbox.retry', { workspaceId, keys: [key] }));

  async function saveAsNew(): Promise<Result<string>> {
    const saved = await call('outbox.saveAsNew', { workspaceId, key });
    if (saved.ok) navigate(atomRoute(saved.value));
    return saved;
  }

  return (
    <Stack
      role="group"
      aria-label={action}
      aria-current={isCurrent || undefined}
      ref={isCurrent ? scrollTo : undefined}
      className={styles.item}
    >
      <Row>
        <Grow>
          <strong>{action}</strong> {atomName && <Link href={atomRoute(atomId)}>{atomName}</Link>}
        </Grow>
        {item.state === 'held' && <Badge tone="warning">Waits for a refused change</Badge>}
        <Muted>
          <Time at={item.queuedAt} />
        </Muted>
        {item.isQuestion ? (
          <>
            <Button small onClick={() => act.run(() => call('outbox.discard', { workspaceId, keys: [key] }))}>
              Keep it
            </Button>
            <Button small variant="danger" onClick={retry}>
              Delete anyway
            </Button>
          </>
        ) : (
          <>
            {item.canSaveAsNew && !atomName && (
              <Button small icon={FilePlus} onClick={() => act.run(saveAsNew)}>
                Save as a new item
              </Button>
            )}
            {item.canRetry && (
              <Button small icon={RotateCw} onClick={retry}>
                Retry
              </Button>
            )}
            {text && <CopyButton text={text} label="Copy the text" />}
            <IconButton
              small
              icon={Trash2}
              label="Discard"
              onClick={() => act.run(() => confirmDiscard(workspaceId, [item]))}
            />
          </>
        )}
      </Row>
      {reason && <p className={styles.reason}>{reason}</p>}
      {text && text !== atomName && <KeptText text={text} />}
      {files.map(({ stagedId, name }) => (
        <Row key={stagedId}>
          <Button
            small
            icon={Download}
            onClick={() => act.run(() => call('files.saveStaged', { workspaceId, stagedId, name }))}
          >
            Save {name}
          </Button>
          <Grow>
            <TransferBar id={item.kind === 'edit' ? atomId : stagedId} name={name} />
          </Grow>
        </Row>
      ))}
      {act.failed && <Notice tone="danger">{act.failed.error}</Notice>}
    </Stack>
  );
}
