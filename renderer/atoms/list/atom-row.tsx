import { isEqual } from 'es-toolkit';
import { CalendarDays } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode } from 'react';
import type { ShownAtom } from '#renderer/replica/api.ts';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { type Atom, canWrite, dueDateOf } from '#shared/worklyn/atom.ts';
import { deleteAtom, toggleDone } from '../edit/actions.ts';
import { daysBetween, formatDue } from '../model/due.ts';
import { iconOf } from '../model/icons.ts';
import { isSample } from '../model/metadata.ts';
import { atomRoute } from '../model/route.ts';
import { isDone, statusLabel } from '../model/status.ts';
import { inWords, previewOf, titleOf } from '../model/title.ts';
import { useReplica } from '../use-replica.ts';
import { useToday } from '../use-today.ts';
import styles from './list.module.css';
import { TickBox } from './tick-box.tsx';

export function DueBadge({ atom }: { atom: Atom }): ReactNode {
  const today = useToday();
  const due = dueDateOf(atom);
  if (!due) return null;
  const daysLeft = isDone(atom) ? Infinity : daysBetween(today, due);
  return (
    <Badge tone={daysLeft < 0 ? 'danger' : daysLeft === 0 ? 'warning' : 'neutral'}>
      <CalendarDays size={11} role="img" aria-label={daysLeft < 0 ? 'Overdue' : 'Due'} />
      {formatDue(due, today)}
    </Badge>
  );
}

interface AtomRowProps {
  atom: ShownAtom;
  /** A control at the end of the row. */
  action?: ReactNode;
}

/** With the row focused, X ticks it and Delete deletes it. */
export const AtomRow = memo(
  function AtomRow({ atom, action }: AtomRowProps): ReactNode {
    const replica = useReplica();
    // At midnight, a time must become a date.
    useToday();
    const Icon = iconOf(atom.type);
    const isTask = atom.type === 'task';

    function onKeyDown(event: KeyboardEvent): void {
      const { key, metaKey, altKey, ctrlKey, repeat } = event;
      const isTick = key === 'x' && !metaKey;
      const isDelete = key === (metaKey ? 'Backspace' : 'Delete');
      if (altKey || ctrlKey || !(isTick || isDelete)) return;
      // The key was meant for this row, and must not reach the task whose page it is on.
      event.preventDefault();
      if (repeat || !canWrite(atom.role)) return;
      if (isDelete) void deleteAtom(replica, atom);
      else if (isTask) void toggleDone(replica, atom);
    }

    return (
      <ListRow
        href={atomRoute(atom.id)}
        onKeyDown={onKeyDown}
        leading={isTask ? <TickBox task={atom} /> : <Icon role="img" aria-label={inWords(atom.type)} />}
        title={<span className={isDone(atom) ? styles.done : undefined}>{titleOf(atom)}</span>}
        detail={atom.name?.trim() && previewOf(atom.content)}
        trailing={
          <>
            {isSample(atom) && <Badge>Sample</Badge>}
            {!isTask && atom.status && <Badge>{statusLabel(atom.status)}</Badge>}
            <DueBadge atom={atom} />
            <span className={styles.time}>
              <Time at={atom.updated} />
            </span>
            {action}
          </>
        }
      />
    );
  },
  // Each answer from the replica is a fresh copy.
  (before, after) => before.action === after.action && isEqual(before.atom, after.atom),
);
