import { CircleAlert, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { firstLine } from '#renderer/atoms/model/title.ts';
import { useConflicts, useUnsent } from '#renderer/atoms/outbox/use-outbox.ts';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { route } from '#shared/http/transport.ts';
import { Group, ROWS_PER_GROUP } from './group.tsx';

export function OutboxGroup({ count }: { count: number }): ReactNode {
  const refused = useUnsent(ROWS_PER_GROUP).value?.filter(({ state }) => state === 'refused') ?? [];
  const rows = [
    ...refused.map(({ key, action, text, reason }) => (
      <ListRow
        key={key}
        href={route`/unsent/${key}`}
        leading={<CircleAlert />}
        title={firstLine(text) || action}
        detail={reason}
        trailing={<Badge tone="danger">Refused</Badge>}
      />
    )),
    ...useConflicts().map(({ id, atomId, text }) => (
      <ListRow
        key={id}
        href={atomRoute(atomId)}
        leading={<GitCompareArrows />}
        title={firstLine(text) || 'A text'}
        detail="Changed elsewhere too"
        trailing={<Badge tone="warning">Both kept</Badge>}
      />
    )),
  ];
  return <Group title="Edits to look at" rows={rows} all={{ count, href: '/unsent' }} />;
}
