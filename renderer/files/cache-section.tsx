import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { call } from '#shared/ipc/client.ts';

const LIMITS = [0.25, 1, 5, 20].map((gigabytes) => gigabytes * 2 ** 30);

export default function CacheSection(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const { value: usage, error, retry } = useRead(['file-usage'], () => call('files.usage', { workspaceId }));
  const setLimit = useAction((bytes: string) => call('files.setLimit', { limitBytes: Number(bytes) }).then(retry));
  const clear = useAction(() => call('files.clear', { workspaceId }).then(retry));
  const fault = error ?? setLimit.failed?.error ?? clear.failed?.error;
  return (
    <Section
      title="Files offline"
      hint="Files that you open stay on this computer until the limit is reached. Pinned ones always stay."
    >
      {fault && <Notice tone="danger">{fault}</Notice>}
      {usage && (
        <Card>
          <Row>
            <Grow>
              {formatBytes(usage.usedBytes)} used by this workspace
              <Muted>{formatBytes(usage.pinnedBytes)} of it is pinned</Muted>
            </Grow>
            <Select
              small
              aria-label="Cache limit"
              value={String(usage.limitBytes)}
              options={LIMITS.map((bytes) => ({ value: String(bytes), label: `Up to ${formatBytes(bytes)}` }))}
              onChange={setLimit.run}
            />
            <Button small onClick={clear.run}>
              Clear unpinned
            </Button>
          </Row>
        </Card>
      )}
    </Section>
  );
}
