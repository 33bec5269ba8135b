import { useEffect, useState } from 'react';
import { call, onEvent } from '#shared/ipc/client.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { type IreneView, withEvents } from '#shared/irene/view.ts';
import type { Failure } from '#shared/result.ts';
import { readCachedView } from './cache.ts';

export interface ShownView {
  view: IreneView | undefined;
  /** Why `view`, if there is one, is only the cached copy. */
  failed: Failure | undefined;
  retry(): void;
}

/** The cached view at once, then the agent's own, kept up with its running turn. */
export function useView({ agentId, sessionId }: SessionRef): ShownView {
  const [view, setView] = useState<IreneView>();
  const [failed, setFailed] = useState<Failure>();
  const [attempt, setAttempt] = useState(0);
  const retry = (): void => setAttempt((count) => count + 1);

  useEffect(() => {
    const key = keyOf({ agentId, sessionId });
    let isLive = false;
    let shownJson: string | undefined;
    const show = (json: string): void => {
      if (json !== shownJson) setView(JSON.parse(json));
      shownJson = json;
    };
    const stopViews = onEvent('irene.view', (event) => {
      if (keyOf(event) !== key) return;
      isLive = true;
      show(event.json);
      setFailed(undefined);
    });
    // Events go on from a view that the main process sent, never from the cached one.
    const stopEvents = onEvent('irene.events', (event) => {
      if (keyOf(event) !== key || !isLive) return;
      shownJson = undefined;
      setView((before) => before && withEvents(before, event.events));
    });
    void readCachedView(key).then(async (stored) => {
      // On a retry, what is shown may be newer than the cache.
      if (stored && !isLive && attempt === 0) show(stored);
      const opened = await call('irene.open', { agentId, sessionId });
      if (!opened.ok) setFailed(opened);
    });
    addEventListener('online', retry);
    return () => {
      stopViews();
      stopEvents();
      removeEventListener('online', retry);
    };
  }, [agentId, sessionId, attempt]);

  return { view, failed, retry };
}
