import type { ReactNode } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { Select } from '#renderer/ui/fields.tsx';
import { formatBytes } from '#renderer/ui/format.ts';
import { Card, Grow, Row, Section } from '#renderer/ui/layout.tsx';
import { Notice } from '#renderer/ui/states.tsx';
import { useAction } from '#renderer/ui/use-action.ts';
import { SNAPSHOT_GIGABYTES } from '#shared/ipc/changes.ts';
import { call } from '#shared/ipc/client.ts';

const CHOICES = SNAPSHOT_GIGABYTES.choices.map((size) => ({ value: String(size), label: `Up to ${size} GB` }));

export default function SpaceSection(): ReactNode {
  const { value: space, error, retry } = useRead(['snapshot-space'], () => call('changes.space'));
  const choose = useAction((size: string) => call('changes.setSpace', { gigabytes: Number(size) }).then(retry));
  const fault = error ?? choose.failed?.error;
  return (
    <Section
      title="Snapshots"
      hint="They let you see and undo what errands changed. At the limit, the oldest go first."
    >
      {fault && <Notice tone="danger">{fault}</Notice>}
      {space && (
        <Card>
          <Row>
            <Grow>{formatBytes(space.usedBytes)} used on this computer</Grow>
            <Select
              small
              aria-label="Snapshot limit"
              value={String(space.gigabytes)}
              options={CHOICES}
              onChange={choose.run}
            />
          </Row>
        </Card>
      )}
    </Section>
  );
}
