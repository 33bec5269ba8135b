import { replaceEqualDeep, useQueries, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { queryClient } from '#renderer/app/query-client.ts';
import { type Row, reduce } from '#shared/conversation/reducer.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { KEYS } from '../use-runs.ts';

export interface Turn {
  run: Run;
  /** What it did between its prompt and its ending. */
  steps: Row[];
  position: number;
}

/** Reads only the events that are new. They are asked for second, so they are never behind the run. */
async function readTurn(id: string): Promise<Turn | null> {
  const known = queryClient.getQueryData<Turn | null>(KEYS.run(id));
  const [run, { events, position }] = await Promise.all([
    call('errands.get', { id }),
    call('errands.events', { id, after: known?.position }),
  ]);
  return run ? { run: replaceEqualDeep(known?.run, run), steps: reduce(known?.steps ?? [], events), position } : null;
}

/** Every turn of the conversation that a run belongs to, oldest first. `undefined` until all have been read once. */
export function useTurns(runId: string): Turn[] | undefined {
  const { data: ids } = useQuery(
    {
      queryKey: [...KEYS.lists, 'conversation', runId],
      queryFn: () => call('errands.conversation', { id: runId }),
      throwOnError: true,
    },
    queryClient,
  );
  const reads = useQueries(
    {
      queries: (ids ?? [runId]).map((id) => ({
        queryKey: KEYS.run(id),
        queryFn: () => readTurn(id),
        structuralSharing: false,
        throwOnError: true,
      })),
    },
    queryClient,
  );
  const [hasLoaded, setLoaded] = useState(false);
  if (!hasLoaded && ids && reads.every(({ isSuccess }) => isSuccess)) setLoaded(true);
  return hasLoaded ? reads.flatMap(({ data }) => data ?? []) : undefined;
}
