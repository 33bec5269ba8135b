import { type UseQueryOptions, useQuery } from '@tanstack/react-query';
import { noop } from 'es-toolkit';
import { useDeferredValue, useEffectEvent, useId, useLayoutEffect, useRef, useSyncExternalStore } from 'react';
import { queryClient } from '#renderer/app/query-client.ts';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type {
  AtomDetail,
  Changes,
  ListQuery,
  ListWindow,
  NewEdit,
  Replica,
  ReplicaReader,
} from '#renderer/replica/api.ts';
import { openReplica } from '#renderer/replica/open.ts';
import { type WatchedReads, watchReads } from '#renderer/replica/watch-reads.ts';
import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import { editListeners } from './edit/save.ts';
import { predictAtom, predictList } from './model/predict.ts';

export function useReplica(): Replica {
  return openReplica(useWorkspace().id);
}

/** Renders again only when the selected part changes. */
export function useReplicaStatus<Part>(select: (status: ReplicaStatus) => Part): Part {
  const replica = useReplica();
  return useSyncExternalStore(replica.onStatus, () => select(replica.getStatus()));
}

/** One hook's questions, which are asked one at a time so that a fast scroll cannot queue work in the worker. */
interface Asking {
  turn: Promise<unknown>;
  /** What the answer on screen has read. */
  reads?: WatchedReads;
  /** What has changed while a question is on its way. */
  missed?: Changes[];
  /** An edit was drawn after the question was asked, and its answer would take that back. */
  isOvertaken: boolean;
}

/**
 * Asks again when `key` changes, or something that `ask` has read.
 * Gives `undefined` until the first answer, and after that the latest, which may be for an earlier key.
 * `predict` gives what an edit will make of an answer, or that same answer if the edit leaves it alone.
 */
export function useReplicaQuery<Answer>(
  key: string,
  ask: (replica: ReplicaReader) => Promise<Answer>,
  predict?: (shown: Answer, edit: NewEdit) => Answer,
): Answer | undefined {
  const replica = useReplica();
  const asking = useRef<Asking>({ turn: Promise.resolve(), isOvertaken: false }).current;
  const queryKey = ['replica', useWorkspace().id, useId(), key];

  async function askOnce(signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const [reads, missed] = [watchReads(replica), [] as Changes[]];
    Object.assign(asking, { missed, isOvertaken: false });
    const answer = await ask(reads.reader).finally(() => Object.assign(asking, { reads, missed: undefined }));
    if (asking.isOvertaken) return askOnce(signal);
    // After this answer is shown, or a long sync would never let one through.
    if (missed.some(reads.isTouchedBy)) setTimeout(askAgain);
    return answer;
  }
  const askAgain = (): void => void queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });

  const { data } = useQuery(
    {
      queryKey,
      queryFn({ signal }) {
        const answer = asking.turn.then(() => askOnce(signal));
        asking.turn = answer.catch(noop);
        return answer;
      },
      placeholderData: (previous) => previous,
      throwOnError: true,
    } satisfies UseQueryOptions<Answer>,
    queryClient,
  );

  const onChange = useEffectEvent((changes: Changes) => {
    if (asking.missed) asking.missed.push(changes);
    else if (asking.reads?.isTouchedBy(changes)) askAgain();
  });
  const onEdit = useEffectEvent((edited: Replica, edit: NewEdit) => {
    const shown = queryClient.getQueryData<Answer>(queryKey);
    const predicted = shown && edited === replica ? predict?.(shown, edit) : undefined;
    if (predicted === undefined || predicted === shown) return;
    asking.isOvertaken = true;
    queryClient.setQueryData(queryKey, predicted);
  });
  useLayoutEffect(() => {
    const stop = replica.onChange(onChange);
    editListeners.add(onEdit);
    return () => {
      editListeners.delete(onEdit);
      stop();
    };
  }, [replica]);

  // A first sync leaves this thread little of the processor, so its rows are drawn in slices.
  const isFirstSync = !replica.getStatus().hasOwnAtoms;
  const deferred = useDeferredValue(isFirstSync ? data : undefined);
  return isFirstSync ? (deferred ?? data) : data;
}

export function useList(query: ListQuery): ListWindow | undefined {
  return useReplicaQuery(
    JSON.stringify(query),
    (replica) => replica.list(query),
    (shown, edit) => predictList(shown, query, edit),
  );
}

/** `null` when the replica does not hold that atom. */
export function useDetail(id: string): AtomDetail | null | undefined {
  return useReplicaQuery<AtomDetail | null>(
    id,
    async (replica) => (await replica.detail(id)) ?? null,
    (shown, edit) => (shown && edit.patch.id === id ? { ...shown, atom: predictAtom(shown.atom, edit) } : shown),
  );
}
