import { replaceEqualDeep, useQueries, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { queryClient } from '#renderer/app/query-client.ts';
import { EARLIER_EVENTS } from '#shared/conversation/events.ts';
import { type Row, reduce } from '#shared/conversation/reducer.ts';
import { call } from '#shared/ipc/client.ts';
import type { Run } from '#shared/ipc/errands.ts';
import { KEYS } from '../use-runs.ts';

/** What is read first, so that a long conversation opens as quickly as a short one. */
const RECENT = { turns: 4, events: 200, fewestRows: 60 };

export interface ErrandTurn {
  run: Run;
  /** What it did between its prompt and its ending. */
  steps: Row[];
  position: number;
  /** Its first steps, or all of them, have not been read. */
  isCut?: boolean;
}

export interface Turns {
  /** Every turn of the conversation, oldest first. */
  turns: ErrandTurn[];
  /** Reads what was cut. */
  readWhole(): void;
}

/** How much of a run's steps is read. */
type Extent = 'none' | 'end' | 'all';

/** Reads only the events that are new. They are asked for second, so they are never behind the run. */
async function readTurn(id: string, extent: Extent, known?: ErrandTurn | null): Promise<ErrandTurn | null> {
  const after = known?.position ?? (extent === 'end' ? -RECENT.events : 0);
  const [run, { events, position }] = await Promise.all([
    call('errands.get', { id }),
    extent === 'none' ? { events: [EARLIER_EVENTS], position: 0 } : call('errands.events', { id, after }),
  ]);
  if (!run) return null;
  const steps = reduce((extent !== 'none' && known?.steps) || [], events);
  const isCut = steps[0]?.type === 'notice' && steps[0].code === EARLIER_EVENTS.code;
  // So few rows are mostly streamed text, and the cut may lie in the answer itself.
  if (extent === 'end' && isCut && steps.length < RECENT.fewestRows) return readTurn(id, 'all');
  return { run: replaceEqualDeep(known?.run, run), steps, position, isCut };
}

/** `undefined` until all have been read once. A turn that is added later is left out until it has been read. */
function useReadTurns(ids: string[] | undefined, extentOf: (index: number) => Extent): ErrandTurn[] | undefined {
  const queries = (ids ?? []).map((id, index) => {
    const extent = extentOf(index);
    const queryKey = [...KEYS.run(id), extent];
    const queryFn = (): Promise<ErrandTurn | null> =>
      readTurn(id, extent, queryClient.getQueryData<ErrandTurn | null>(queryKey));
    return { queryKey, queryFn, structuralSharing: false, throwOnError: true };
  });
  const reads = useQueries({ queries }, queryClient);
  const [hasLoaded, setLoaded] = useState(false);
  if (!hasLoaded && ids && reads.every(({ isSuccess }) => isSuccess)) setLoaded(true);
  return hasLoaded ? reads.flatMap(({ data }) => data ?? []) : undefined;
}

/** The conversation that a run belongs to. `undefined` until its end has been read. */
export function useTurns(runId: string): Turns | undefined {
  const { data: ids } = useQuery(
    {
      queryKey: [...KEYS.lists, 'conversation', runId],
      queryFn: () => call('errands.conversation', { id: runId }),
      throwOnError: true,
    },
    queryClient,
  );
  // Fixed at the first answer, so that no turn leaves the screen as others are added.
  const [firstRecent, setFirstRecent] = useState<number>();
  if (ids && firstRecent === undefined) setFirstRecent(ids.length - RECENT.turns);

  const [wantsWhole, setWantsWhole] = useState(false);
  const whole = useReadTurns(wantsWhole ? ids : undefined, () => 'all');
  const recent = useReadTurns(whole || firstRecent === undefined ? undefined : ids, (index) =>
    index < (firstRecent ?? 0) ? 'none' : 'end',
  );
  const turns = whole ?? recent;
  return turns && { turns, readWhole: () => setWantsWhole(true) };
}
