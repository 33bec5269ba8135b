import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Section } from '#renderer/ui/layout.tsx';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { useStuck } from './use-outbox.ts';

const UnsentList = onDemand(() => import('./unsent-list.tsx'));
const MOST_SHOWN = 3;

/** On an item's page: its changes that are not being sent, why, and what can be done about each. */
export function UnsentHere({ atomId }: { atomId: string }): ReactNode {
  const items = useStuck(atomId);
  if (items.length === 0) return null;
  return (
    <Section
      title="Not sent"
      hint="Kept on this computer until you decide. Your other changes are sent as usual."
      actions={items.length > MOST_SHOWN && <Link href="/unsent">Show all {items.length.toLocaleString()}</Link>}
    >
      <UnsentList items={items.slice(0, MOST_SHOWN)} />
    </Section>
  );
}
