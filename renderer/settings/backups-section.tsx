import { type ReactNode, useState } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { formatBytes, formatDate, plural } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { BackupSummary } from '#shared/ipc/storage.ts';
import type { Result } from '#shared/result.ts';

const SHOWN_AT_FIRST = 3;
const REASONS: Record<BackupSummary['reason'], string> = {
  automatic: 'Automatic',
  manual: 'Made by you',
  migration: 'Before an update',
  restore: 'Before a restore',
};

async function backUp(): Promise<Result> {
  const made = await call('backups.create');
  if (made.ok) toast('Backed up and verified.');
  return made;
}

async function restore({ id, at }: BackupSummary): Promise<Result | undefined> {
  const isSure = await confirm({
    title: 'Restore this backup?',
    detail: `The local workspace’s items, files and Irene sessions go back to ${formatDate(at)}, and a running Irene turn stops. The present state is backed up first, so you can return to it.`,
    action: 'Restore',
    danger: true,
  });
  if (!isSure) return undefined;
  const restored = await call('backups.restore', id);
  if (restored.ok) toast('Restored.');
  return restored;
}

export function BackupsSection(): ReactNode {
  const { all, bytes, problem } = useMain('backups');
  const hasLocal = useMain('workspaces').all.some(({ kind }) => kind === 'local');
  const [isAllShown, setAllShown] = useState(false);
  const [chosenId, setChosenId] = useState<string>();
  const action = useAction((backup?: BackupSummary) => {
    setChosenId(backup?.id);
    return backup ? restore(backup) : backUp();
  });
  if (!hasLocal) return null;

  const stateOf = (id?: string): { busy: boolean; disabled: boolean } => ({
    busy: action.busy && chosenId === id,
    disabled: action.busy && chosenId !== id,
  });
  const error = action.failed?.error ?? (problem && `The last automatic backup failed. ${problem}`);
  return (
    <Section
      title="Backups"
      hint="The local workspace is backed up on this computer each hour in which it changed."
      actions={
        <Button small {...stateOf()} onClick={() => action.run()}>
          Back up now
        </Button>
      }
    >
      {error && <Notice tone="danger">{error}</Notice>}
      <Card>
        {(isAllShown ? all : all.slice(0, SHOWN_AT_FIRST)).map((backup) => (
          <Row key={backup.id} role="group" aria-label={REASONS[backup.reason]}>
            <Grow>
              {formatDate(backup.at)}
              <Muted>
                {REASONS[backup.reason]} · {plural(backup.items, 'item')} · {plural(backup.files, 'file')}
              </Muted>
            </Grow>
            <Button small {...stateOf(backup.id)} onClick={() => action.run(backup)}>
              Restore…
            </Button>
          </Row>
        ))}
        <Row>
          <Grow>
            <Muted>
              {all.length > 0 ? `${plural(all.length, 'backup')}, using ${formatBytes(bytes)}` : 'No backup yet.'}
            </Muted>
          </Grow>
          {!isAllShown && all.length > SHOWN_AT_FIRST && (
            <Button small onClick={() => setAllShown(true)}>
              Show all
            </Button>
          )}
          {all.length > 0 && (
            <Button small onClick={() => call('backups.showFolder')}>
              Show folder
            </Button>
          )}
        </Row>
      </Card>
    </Section>
  );
}
