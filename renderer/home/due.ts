import { debounce } from 'es-toolkit';
import { useEffect } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { dueDateOf } from '#renderer/atoms/model/due.ts';
import { atomRoute } from '#renderer/atoms/model/route.ts';
import { DONE_STATUSES } from '#renderer/atoms/model/status.ts';
import { titleOf } from '#renderer/atoms/model/title.ts';
import { useReplica, useReplicaStatus } from '#renderer/atoms/use-replica.ts';
import { useToday } from '#renderer/atoms/use-today.ts';
import type { CalendarDay, ListQuery } from '#renderer/replica/api.ts';
import { call } from '#shared/ipc/client.ts';

const MOST_ANNOUNCED = 100;
const QUIET_MS = 1500;
/** A task written this recently was set by someone who knows that it is due. */
const JUST_WRITTEN_MS = 60_000;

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
    const check = debounce(async () => {
      const { atoms } = await replica.list(dueQuery(today, MOST_ANNOUNCED));
      const tasks = atoms.map((task) => ({
        key: `${task.id} ${Object.values(dueDateOf(task) ?? {}).join('-')}`,
        title: titleOf(task),
        route: atomRoute(task.id),
        isKnown: document.hasFocus() && Date.now() - Date.parse(task.updated) < JUST_WRITTEN_MS,
      }));
      await call('home.announceDue', { workspaceId, tasks });
    }, QUIET_MS);
    check();
    const stop = replica.onChange(check);
    return () => {
      stop();
      check.cancel();
    };
  }, [replica, workspaceId, today, isLoaded]);

  return null;
}
