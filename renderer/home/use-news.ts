import { useMain } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useOutboxCount } from '#renderer/atoms/outbox/use-outbox.ts';
import { useRuns } from '#renderer/errands/use-runs.ts';
import { useInbox } from '#renderer/inbox/use-inbox.ts';
import type { RunSummary } from '#shared/ipc/errands.ts';
import type { IreneApproval } from '#shared/ipc/irene.ts';
import { isOver } from '#shared/worklyn/errand.ts';

export interface News {
  approvals: IreneApproval[];
  askingRuns: RunSummary[];
  undeliveredRuns: RunSummary[];
  endedRuns: RunSummary[];
  inbox: ReturnType<typeof useInbox>;
  refusedCount: number;
  conflictCount: number;
  /** Of all the above. */
  count: number;
  /** `undefined` until the history has been read. */
  hasRunErrands: boolean | undefined;
}

/** What has happened that the user has not dealt with. All of it comes from this computer's disk. */
export function useNews(): News {
  const runs = useRuns(useWorkspace().id);
  const approvals = useMain('ireneApprovals').all;
  const inbox = useInbox();
  const refusedCount = useOutboxCount('refused') ?? 0;
  const conflictCount = useOutboxCount('conflicts') ?? 0;
  const askingRuns = runs?.filter(({ waitingFor }) => waitingFor === 'approval') ?? [];
  const unseen = runs?.filter(({ status, seen }) => isOver(status) && !seen) ?? [];
  return {
    approvals,
    askingRuns,
    undeliveredRuns: unseen.filter(({ delivery }) => delivery === 'undelivered'),
    endedRuns: unseen.filter(({ delivery }) => delivery !== 'undelivered'),
    inbox,
    refusedCount,
    conflictCount,
    count: approvals.length + askingRuns.length + unseen.length + inbox.unreadCount + refusedCount + conflictCount,
    hasRunErrands: runs && runs.length > 0,
  };
}
