import { useEffect, useState } from 'react';
import { type Row, reduce } from '#shared/conversation/reducer.ts';
import { call, onEvent } from '#shared/ipc/client.ts';

/** A run's rows, kept up by reading only the events that are new. `undefined` until the first answer. */
export function useRunRows(id: string): Row[] | undefined {
  const [shown, setShown] = useState<{ id: string; rows: Row[] }>();
  useEffect(() => {
    let rows: Row[] = [];
    let after = 0;
    let isWanted = true;
    let isStale = false;
    let isReading = false;

    // One read at a time, since two from the same position would add the same events twice.
    async function catchUp(): Promise<void> {
      isStale = true;
      if (isReading) return;
      isReading = true;
      try {
        while (isStale && isWanted) {
          isStale = false;
          const { events, position } = await call('errands.events', { id, after });
          rows = reduce(rows, events);
          after = position;
          if (isWanted) setShown({ id, rows });
        }
      } finally {
        isReading = false;
      }
    }

    void catchUp();
    const stop = onEvent('errands.changed', ({ events }) => events.includes(id) && void catchUp());
    return () => {
      isWanted = false;
      stop();
    };
  }, [id]);
  return shown?.id === id ? shown.rows : undefined;
}
