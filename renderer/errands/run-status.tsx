import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleSlash,
  CircleStop,
  CircleX,
  Hourglass,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { Badge, type Tone } from '#renderer/ui/states.tsx';
import type { RunSummary } from '#shared/ipc/errands.ts';
import type { RunStatus } from '#shared/worklyn/errand.ts';
import styles from './errands.module.css';

const LOOKS: Record<RunStatus, { label: string; tone: Tone; icon: LucideIcon | typeof Spinner }> = {
  waiting: { label: 'Waiting', tone: 'neutral', icon: CircleDashed },
  running: { label: 'Running', tone: 'accent', icon: Spinner },
  done: { label: 'Done', tone: 'success', icon: CircleCheck },
  failed: { label: 'Failed', tone: 'danger', icon: CircleX },
  stopped: { label: 'Stopped', tone: 'neutral', icon: CircleStop },
  interrupted: { label: 'Interrupted', tone: 'warning', icon: CircleSlash },
};

function lookOf(run: RunSummary): (typeof LOOKS)[RunStatus] {
  const { status, place, denialCount } = run;
  if (run.isStopping) return { ...LOOKS.running, label: 'Stopping', tone: 'neutral' };
  if (run.isUsageLimit) return { label: 'Usage limit', tone: 'warning', icon: Hourglass };
  if (status === 'done' && denialCount)
    return { label: `Done, ${denialCount} denied`, tone: 'warning', icon: CircleAlert };
  if (status === 'stopped' && place === 'here' && !run.access) return { ...LOOKS.stopped, label: 'Withdrawn' };
  // A server does not say when another computer takes a run, so waiting and running there look the same.
  return status === 'waiting' && place === 'computer' ? { ...LOOKS.running, label: 'Sent' } : LOOKS[status];
}

export const statusLabel = (run: RunSummary): string => lookOf(run).label;

export function StatusIcon({ run }: { run: RunSummary }): ReactNode {
  const { label, tone, icon: Icon } = lookOf(run);
  return (
    <span role="img" aria-label={label} title={label} className={styles.icon} data-tone={tone}>
      <Icon />
    </span>
  );
}

export function StatusBadge({ run }: { run: RunSummary }): ReactNode {
  const { label, tone } = lookOf(run);
  return (
    <span role="status" aria-label="Status">
      <Badge tone={tone}>{label}</Badge>
    </span>
  );
}
