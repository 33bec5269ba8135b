import type { ReactNode } from 'react';
import { formatWhen, plural } from '#renderer/ui/format.ts';
import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import styles from './sync-state.module.css';
import { useReplicaStatus } from './use-replica.ts';
import { useToday } from './use-today.ts';

function describe({ state, atoms, isReady, offlineSince }: ReplicaStatus): string {
  if (state === 'live') return 'Live';
  if (state === 'loading') return `${isReady ? 'Ready' : 'Syncing'}, ${plural(atoms, 'item')}`;
  return offlineSince === undefined ? 'Offline' : `Offline since ${formatWhen(offlineSince)}`;
}

function explain({ state, atoms, isReady, jobsLeft, problem, setAside }: ReplicaStatus): string {
  const lines = [
    `${plural(atoms, 'item')} on this computer.`,
    state === 'loading' && isReady && 'Still checking whether others have added items to your tasks and projects.',
    state === 'loading' && jobsLeft > 0 && `${plural(jobsLeft, 'listing')} left to read.`,
    state === 'offline' && problem,
    setAside > 0 && `${plural(setAside, 'malformed item')} set aside.`,
  ];
  return lines.filter(Boolean).join('\n');
}

export function SyncState(): ReactNode {
  const status = useReplicaStatus((whole) => whole);
  // At midnight, "since 9:30" must become a date.
  useToday();
  return (
    <section className={styles.state} aria-label="Sync state" data-state={status.state} title={explain(status)}>
      {describe(status)}
    </section>
  );
}
