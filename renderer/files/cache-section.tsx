import { type ReactNode, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { Card, Grow, Muted, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useLoaded } from '#renderer/ui/use-loaded.ts';
import { call } from '#shared/ipc/client.ts';

const LIMITS = [0.25, 1, 5, 20].map((gigabytes) => gigabytes * 2 ** 30);

export default function CacheSection(): ReactNode {
  const { id: workspaceId } = useWorkspace();
  const [change, setChange] = useState<Promise<unknown>>();
  const { value: usage, error } = useLoaded(async () => {
    await change;
    return call('files.usage', { workspaceId });
  }, [change]);
  return (
    <Section
      title="Files offline"
      hint="Files that you open stay on this computer until the limit is reached. Pinned ones always stay."
    >
      {error && <Notice tone="danger">{error}</Notice>}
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
              onChange={(bytes) => setChange(call('files.setLimit', { limitBytes: Number(bytes) }))}
            />
            <Button small onClick={() => setChange(call('files.clear', { workspaceId }))}>
              Clear unpinned
            </Button>
          </Row>
        </Card>
      )}
    </Section>
  );
}
