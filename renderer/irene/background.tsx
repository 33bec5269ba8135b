import { throttle, xor } from 'es-toolkit';
import { useEffect } from 'react';
import { mainState } from '#renderer/app/main-state.ts';
import { onEvent } from '#shared/ipc/client.ts';
import type { States } from '#shared/ipc/table.ts';
import { cacheTranscript } from './data/search.ts';
import { refreshAgent } from './data/sessions.ts';

/** Each entry starts with an agent's id. When one comes or goes, that agent's sessions may have changed. */
function signsOfChange({ ireneAgents, ireneTurns }: States): string[] {
  return [...ireneAgents.all.map(({ id, credential }) => `${id}/${credential}`), ...Object.keys(ireneTurns)];
}

function refreshFor(signs: string[]): void {
  for (const { id } of mainState.getState().ireneAgents.all) {
    if (signs.some((sign) => sign.startsWith(`${id}/`))) refreshAgent(id);
  }
}

/** Caches each view that the main process sends, and keeps the session lists fresh without polling. */
export default function KeepCached(): null {
  useEffect(() => onEvent('irene.view', (event) => void cacheTranscript(event, event.json)), []);
  useEffect(() => mainState.subscribe((now, before) => refreshFor(xor(signsOfChange(now), signsOfChange(before)))), []);
  useEffect(() => {
    const refreshAll = throttle(() => refreshFor(signsOfChange(mainState.getState())), 30_000, { edges: ['leading'] });
    refreshAll();
    addEventListener('focus', refreshAll);
    return () => removeEventListener('focus', refreshAll);
  }, []);
  return null;
}
