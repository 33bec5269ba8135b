import { debounce } from 'es-toolkit/compat';
import { useEffect } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { DONE_STATUSES } from '#renderer/atoms/model/status.ts';
import { titleOf } from '#renderer/atoms/model/title.ts';
import { useReplica, useReplicaStatus } from '#renderer/atoms/use-replica.ts';
import { useToday } from '#renderer/atoms/use-today.ts';
import type { CalendarDay, ListQuery } from '#renderer/replica/api.ts';
import { call, onEvent } from '#shared/ipc/client.ts';
import { dueDateOf } from '#shared/worklyn/atom.ts';

const MOST_ANNOUNCED = 100;
const QUIET_MS = 1500;

/** Open tasks that are due, the most recently due first. */
export function dueQuery(today: CalendarDay, limit: number): ListQuery {
  return {
    source: { kind: 'due', by: today },
    types: ['task'],
    exceptStatuses: DONE_STATUSES,
    sort: 'due',
    isReversed: true,
    limit,
  };
}

export function DueNotices(): null {
  const { id: workspaceId } = useWorkspace();
  const replica = useReplica();
  const today = useToday();
  const isLoaded = useReplicaStatus(({ hasOwnAtoms }) => hasOwnAtoms);

  useEffect(() => {
    if (!isLoaded) return;
    // Whoever has just edited a task here knows that it is due.
    const justEdited = new Set<string>();
    const check = debounce(
      async () => {
        const { atoms } = await replica.list(dueQuery(today, MOST_ANNOUNCED));
        const tasks = atoms.map((task) => ({
          key: `${task.id} ${Object.values(dueDateOf(task) ?? {}).join('-')}`,
          title: titleOf(task),
          route: atomRoute(task.id),
          isKnown: justEdited.has(task.id),
        }));
        justEdited.clear();
        await call('home.announceDue', { workspaceId, tasks });
      },
      QUIET_MS,
      { maxWait: 20 * QUIET_MS },
    );
    check();
    const stop = replica.onChange(check);
    const stopNoting = onEvent('outbox.changed', ({ put }) => {
      for (const { patch } of put) justEdited.add(patch.id);
    });
    return () => {
      stop();
      stopNoting();
      check.cancel();
    };
  }, [replica, workspaceId, today, isLoaded]);

  return null;
}
