import type { ReactNode } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { Button } from '#renderer/ui/button.tsx';
import { confirm } from '#renderer/ui/confirm.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { toast } from '#renderer/ui/toast.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';
import type { WorkspaceSummary } from '#shared/ipc/workspaces.ts';

export default function CopySection(): ReactNode {
  const { all } = useMain('workspaces');
  const local = all.find(({ kind }) => kind === 'local');
  const accounts = all.filter(({ kind }) => kind === 'server');
  const copy = useAction(async (fromId: string, { id, label, userId }: WorkspaceSummary) => {
    const detail = `Your local items and their files are sent to ${userId} on ${label}. The originals stay here.`;
    if (!(await confirm({ title: 'Copy your local items?', detail, action: 'Copy' }))) return undefined;
    const copied = await call('outbox.copyFrom', { workspaceId: id, fromId });
    if (copied.ok)
      toast(copied.value > 0 ? `Copying ${plural(copied.value, 'item')}.` : 'There is nothing new to copy.');
    return copied;
  });
  if (!local || accounts.length === 0) return null;
  return (
    <Section
      title="Copy the local workspace"
      hint="Each item is copied once, so it is safe to repeat. The sample is left out."
    >
      <Card>
        {accounts.map((account) => (
          <Row key={account.id}>
            <Grow>
              {account.label}
              <Muted>{account.userId}</Muted>
            </Grow>
            <Button small busy={copy.busy} onClick={() => copy.run(local.id, account)}>
              Copy into this account…
            </Button>
          </Row>
        ))}
      </Card>
      {copy.failed && <Notice tone="danger">{copy.failed.error}</Notice>}
    </Section>
  );
}
