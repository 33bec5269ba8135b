import type { ReactNode } from 'react';
import { ListRow } from '#renderer/ui/list-row.tsx';
import { Badge } from '#renderer/ui/states.tsx';
import { Time } from '#renderer/ui/time.tsx';
import { type RunSummary, runRoute } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { StatusIcon } from './run-status.tsx';
import { folderName, PLACE_LABELS } from './wording.ts';

function Mark({ run }: { run: RunSummary }): ReactNode {
  if (run.waitingFor === 'approval') return <Badge tone="warning">Needs approval</Badge>;
  if (run.delivery === 'undelivered') return <Badge tone="warning">Undelivered</Badge>;
  return isOver(run.status) && !run.seen && <Badge tone="accent">New</Badge>;
}

export function RunRow({ run }: { run: RunSummary }): ReactNode {
  const where = [run.place !== 'here' && PLACE_LABELS[run.place], run.folder && folderName(run.folder)];
  return (
    <ListRow
      href={runRoute(run.id)}
      leading={<StatusIcon run={run} />}
      title={run.title}
      detail={where.filter(Boolean).join(' · ')}
      trailing={
        <>
          <Mark run={run} />
          <Time at={run.startedAt} />
        </>
      }
    />
  );
}
