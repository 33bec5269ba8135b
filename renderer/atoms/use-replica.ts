import { isEqual } from 'es-toolkit';
import { useEffectEvent, useLayoutEffect, useRef, useState, useSyncExternalStore } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import type { AtomDetail, ListQuery, ListWindow, Replica } from '#renderer/replica/api.ts';
import { openReplica } from '#renderer/replica/open.ts';
import type { ReplicaStatus } from '#shared/ipc/replica.ts';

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
 */
export function useAnswer<Answer>(key: string, ask: (replica: Replica) => Promise<Answer>): Answer | undefined {
  const replica = useReplica();
  const [answer, setAnswer] = useState<Answer>();
  const asking = useRef({ isBusy: false, isStale: false }).current;
  const askLatest = useEffectEvent(() => ask(replica));

  useLayoutEffect(() => {
    async function refresh(): Promise<void> {
      asking.isStale = true;
      if (asking.isBusy) return;
      asking.isBusy = true;
      try {
        while (asking.isStale) {
          asking.isStale = false;
          const next = await askLatest();
          setAnswer((shown) => (isEqual(shown, next) ? shown : next));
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
    return () => {
      asking.isStale = false;
      stop();
    };
  }, [replica, key]);

  return answer;
}

export function useList(query: ListQuery): ListWindow | undefined {
  return useAnswer(JSON.stringify(query), (replica) => replica.list(query));
}

/** `null` when the replica does not hold that atom. */
export function useDetail(id: string): AtomDetail | null | undefined {
  return useAnswer(id, async (replica) => (await replica.detail(id)) ?? null);
}
