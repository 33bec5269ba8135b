import { Circle, CircleCheck, CircleDot } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlanEntry } from '#shared/conversation/events.ts';
import styles from './cards.module.css';

const MARKS: Record<PlanEntry['status'], ReactNode> = {
  pending: <Circle size={14} role="img" aria-label="To do" />,
  in_progress: <CircleDot size={14} role="img" aria-label="In progress" />,
  completed: <CircleCheck size={14} role="img" aria-label="Done" />,
};

export function PlanCard({ entries }: { entries: PlanEntry[] }): ReactNode {
  if (entries.length === 0) return null;
  return (
    <div className={styles.card}>
      <ol aria-label="Plan" className={styles.plan}>
        {entries.map(({ content, status }, index) => (
          <li key={index} data-status={status}>
            {MARKS[status]}
            {content}
          </li>
        ))}
      </ol>
    </div>
  );
}
