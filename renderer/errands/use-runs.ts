import { type QueryKey, useQuery } from '@tanstack/react-query';
import { queryClient } from '#renderer/app/query-client.ts';
import { call, onEvent } from '#shared/ipc/client.ts';
import type { RunSummary } from '#shared/ipc/errands.ts';

// The main process reads its journal, so all of this works offline.

export const KEYS = {
  /** What depends on which runs there are. */
  lists: ['errands', 'lists'],
  /** What depends on one run and its events. */
  run: (id: string) => ['errands', 'run', id],
};

/** A read that is under way finishes and is then repeated. Cancelled, it could starve behind a streaming agent. */
async function catchUp(queryKey: QueryKey): Promise<void> {
  const joining = { cancelRefetch: false };
  await queryClient.refetchQueries({ queryKey, fetchStatus: 'fetching' }, joining);
  await queryClient.invalidateQueries({ queryKey }, joining);
}

onEvent('errands.changed', ({ runs, events }) => {
  if (runs.length > 0) void catchUp(KEYS.lists);
  for (const id of new Set([...runs, ...events])) void catchUp(KEYS.run(id));
});

/** Newest first. `undefined` until the first answer. */
export function useRuns(workspaceId: string): RunSummary[] | undefined {
  const queryFn = (): Promise<RunSummary[]> => call('errands.list', { workspaceId });
  return useQuery({ queryKey: [...KEYS.lists, 'workspace', workspaceId], queryFn }, queryClient).data;
}
