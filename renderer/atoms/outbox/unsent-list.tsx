import type { ReactNode } from 'react';
import { Card } from '#renderer/ui/layout.tsx';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import { UnsentRow } from './unsent-row.tsx';
import { useAtomNames } from './use-atom-names.ts';

export default function UnsentList({ items, currentKey }: { items: UnsentItem[]; currentKey?: string }): ReactNode {
  const names = useAtomNames(items.flatMap(({ atomId }) => atomId ?? []));
  return (
    <Card>
      {items.map((item) => (
        <UnsentRow
          key={item.key}
          item={item}
          atomName={names.get(item.atomId ?? '')}
          isCurrent={item.key === currentKey}
        />
      ))}
    </Card>
  );
}
