import { useEffect, useState } from 'react';
import { call, onEvent } from '#shared/ipc/client.ts';
import type { ErrandsEvents, Run, RunSummary } from '#shared/ipc/errands.ts';

type Changes = ErrandsEvents['errands.changed'];

interface Reading<Value> {
  read(key: string): Promise<Value>;
  isStale(changes: Changes, key: string): boolean;
}

const RUNS: Reading<RunSummary[]> = {
  read: (workspaceId) => call('errands.list', { workspaceId }),
  isStale: ({ runs }) => runs.length > 0,
};
const RUN: Reading<Run | null> = {
  read: async (id) => (await call('errands.get', { id })) ?? null,
  isStale: ({ runs }, id) => runs.includes(id),
};

/** `undefined` until the first answer. The main process reads its journal, so this works offline. */
function useReading<Value>({ read, isStale }: Reading<Value>, key: string): Value | undefined {
  const [last, setLast] = useState<{ key: string; value: Value }>();
  useEffect(() => {
    const refresh = (): void => void read(key).then((value) => setLast({ key, value }));
    refresh();
    return onEvent('errands.changed', (changes) => isStale(changes, key) && refresh());
  }, [read, isStale, key]);
  return last?.key === key ? last.value : undefined;
}

/** Newest first. */
export function useRuns(workspaceId: string): RunSummary[] | undefined {
  return useReading(RUNS, workspaceId);
}

/** `null` for a run that is not in the history. */
export function useRun(id: string): Run | null | undefined {
  return useReading(RUN, id);
}
