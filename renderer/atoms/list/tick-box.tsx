import type { ReactNode } from 'react';
import { type Atom, canWrite } from '#shared/worklyn/atom.ts';
import { toggleDone } from '../edit/actions.ts';
import { isDone } from '../model/status.ts';
import { titleOf } from '../model/title.ts';
import { useReplica } from '../use-replica.ts';
import styles from './list.module.css';

export function TickBox({ task }: { task: Atom }): ReactNode {
  const replica = useReplica();
  return (
    <input
      type="checkbox"
      className={styles.tick}
      aria-label={`Done: ${titleOf(task)}`}
      data-status={task.status}
      checked={isDone(task)}
      disabled={!canWrite(task.role)}
      onChange={() => toggleDone(replica, task)}
    />
  );
}
