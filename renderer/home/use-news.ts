import { partition } from 'es-toolkit';
import { useMain } from '#renderer/app/main-state.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { useOutboxCount } from '#renderer/atoms/outbox/use-outbox.ts';
import { asksToRun, type Conversation, useConversations } from '#renderer/errands/conversations.ts';
import { useInbox } from '#renderer/inbox/use-inbox.ts';
import type { ErrandQuestion } from '#shared/ipc/errands.ts';
import type { IreneApproval } from '#shared/ipc/irene.ts';

export interface News {
  approvals: IreneApproval[];
  /** Of every workspace, since an agent waits for each. */
  questions: ErrandQuestion[];
  askingErrands: Conversation[];
  undeliveredErrands: Conversation[];
  endedErrands: Conversation[];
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
  const errands = useConversations(useWorkspace().id);
  const questions = useMain('errandQuestions');
  const approvals = useMain('ireneApprovals').all;
  const inbox = useInbox();
  const refusedCount = useOutboxCount('refused') ?? 0;
  const conflictCount = useOutboxCount('conflicts') ?? 0;
  const [askingErrands, others] = partition(errands ?? [], asksToRun);
  const withNews = others.filter(({ unseen }) => unseen.length > 0);
  const [undeliveredErrands, endedErrands] = partition(withNews, ({ unseen }) =>
    unseen.some(({ delivery }) => delivery === 'undelivered'),
  );
  const errandCount = questions.length + askingErrands.length + withNews.length;
  return {
    approvals,
    questions,
    askingErrands,
    undeliveredErrands,
    endedErrands,
    inbox,
    refusedCount,
    conflictCount,
    count: approvals.length + errandCount + inbox.unreadCount + refusedCount + conflictCount,
    hasRunErrands: errands && errands.length > 0,
  };
}
