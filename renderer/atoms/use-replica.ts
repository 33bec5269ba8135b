import { isEqual } from 'es-toolkit';
import { startTransition, useEffectEvent, useLayoutEffect, useRef, useState, useSyncExternalStore } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { AtomDetail, ListQuery, ListWindow, NewEdit, Replica } from '#renderer/replica/api.ts';
import { openReplica } from '#renderer/replica/open.ts';
import type { ReplicaStatus } from '#shared/ipc/replica.ts';
import { foreseeAtom, foreseeList } from './edit/foresee.ts';
import { editListeners } from './edit/save.ts';

export function useReplica(): Replica {
  return openReplica(useWorkspace().id);
}

/** Renders again only when the selected part changes. */
export function useReplicaStatus<Part>(select: (status: ReplicaStatus) => Part): Part {
  const replica = useReplica();
  return useSyncExternalStore(replica.onStatus, () => select(replica.getStatus()));
}

/**
 * Asks again whenever the replica or `key` changes, one question at a time.
 * Gives `undefined` until the first answer, and after that the latest, which may be for an earlier key.
 * `foresee` gives what an edit will make of an answer, or that same answer if the edit leaves it alone.
 */
export function useAnswer<Answer>(
  key: string,
  ask: (replica: Replica) => Promise<Answer>,
  foresee?: (shown: Answer, edit: NewEdit) => Answer,
): Answer | undefined {
  const replica = useReplica();
  const [answer, setAnswer] = useState<Answer>();
  const asking = useRef({ isBusy: false, isStale: false, isOvertaken: false }).current;
  const askLatest = useEffectEvent(() => ask(replica));
  const onEdit = useEffectEvent((edited: Replica, edit: NewEdit) => {
    if (!foresee || edited !== replica) return;
    // An answer that is on its way was asked for before this edit, and would take it back.
    asking.isOvertaken = true;
    asking.isStale = true;
    setAnswer((shown) => shown && foresee(shown, edit));
  });

  useLayoutEffect(() => {
    async function refresh(): Promise<void> {
      asking.isStale = true;
      if (asking.isBusy) return;
      asking.isBusy = true;
      try {
        while (asking.isStale) {
          asking.isStale = false;
          asking.isOvertaken = false;
          const next = await askLatest();
          if (asking.isOvertaken) continue;
          const show = (): void => setAnswer((shown) => (isEqual(shown, next) ? shown : next));
          // A first sync leaves this thread little of the processor, so its rows are drawn in slices.
          if (replica.getStatus().hasOwnAtoms) show();
          else startTransition(show);
        }
      } catch (thrown) {
        // Thrown from a render, it reaches the screen's error boundary.
        setAnswer(() => {
          throw thrown;
        });
      }
      asking.isBusy = false;
    }
    void refresh();
    const stop = replica.onChange(refresh);
    editListeners.add(onEdit);
    return () => {
      editListeners.delete(onEdit);
      asking.isStale = false;
      stop();
    };
  }, [replica, key]);

  return answer;
}

export function useList(query: ListQuery): ListWindow | undefined {
  return useAnswer(
    JSON.stringify(query),
    (replica) => replica.list(query),
    (shown, edit) => foreseeList(shown, query, edit),
  );
}

/** `null` when the replica does not hold that atom. */
export function useDetail(id: string): AtomDetail | null | undefined {
  return useAnswer<AtomDetail | null>(
    id,
    async (replica) => (await replica.detail(id)) ?? null,
    (shown, edit) => (shown && edit.patch.id === id ? { ...shown, atom: foreseeAtom(shown.atom, edit) } : shown),
  );
}
