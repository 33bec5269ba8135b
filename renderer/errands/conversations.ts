import { partition, sortBy } from 'es-toolkit';
import { useMemo } from 'react';
import { useMain } from '#renderer/app/main-state.ts';
import { conversationOf, type RunSummary } from '#shared/ipc/errands.ts';
import { isOver } from '#shared/worklyn/errand.ts';
import { useRuns } from './use-runs.ts';

/** An errand with its replies. Each turn of it is a run. */
export interface Conversation<Each extends RunSummary = RunSummary> {
  id: string;
  title: string;
  /** Oldest first. */
  runs: Each[];
  /** The turns that have ended, in the order of their ends, then the one that is under way. */
  turns: Each[];
  /** The last of `turns`. */
  current: Each;
  /** The replies that wait behind it. */
  queued: Each[];
  /** The ended runs that the user has not looked at. */
  unseen: Each[];
}

/** `runs` is oldest first, and not empty. */
export function toConversation<Each extends RunSummary>(runs: Each[]): Conversation<Each> {
  const first = runs[0] as Each;
  const [ended, open] = partition(runs, ({ status }) => isOver(status));
  const [underWay, ...queued] = sortBy(open, [({ status }) => status !== 'running']);
  const turns = sortBy(ended, [({ endedAt = '' }) => endedAt]).concat(underWay ?? []);
  const unseen = ended.filter(({ seen }) => !seen);
  return { id: conversationOf(first), title: first.title, runs, turns, current: turns.at(-1) as Each, queued, unseen };
}

/** The one with the newest run comes first. */
export function useConversations(workspaceId: string): Conversation[] | undefined {
  const runs = useRuns(workspaceId);
  return useMemo(
    () => runs && [...Map.groupBy(runs, conversationOf).values()].map((own) => toConversation(own.reverse())),
    [runs],
  );
}

/** Under "ask before each run". */
export function asksToRun({ runs }: Conversation): boolean {
  return runs.some(({ waitingFor }) => waitingFor === 'approval');
}

/** Gives a test of whether a conversation cannot go on without the user. */
export function useNeedsYou(): (conversation: Conversation) => boolean {
  const asking = new Set(useMain('errandQuestions').map(({ runId }) => runId));
  return (conversation) => asksToRun(conversation) || conversation.runs.some(({ id }) => asking.has(id));
}
