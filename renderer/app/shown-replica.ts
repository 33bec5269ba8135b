import { debounce } from 'es-toolkit';
import { closeReplica, openReplica } from '#renderer/replica/open.ts';
import { bridge } from '#shared/ipc/client.ts';
import { mainState } from './main-state.ts';

/** By then the search index has taken in a change, and its worker has ended. */
const RESTED_AFTER_MS = 35_000;

/** V8 would hold on to what a sync needed for as long as nothing else asks for it. */
const releaseWhenRested = debounce(() => document.hidden && bridge().releaseMemory(), RESTED_AFTER_MS);

/** Keeps the replica of the workspace on screen open, and no other. It starts before React, so both boot at once. */
export function keepShownReplicaOpen(): void {
  let openId: string | undefined;
  function follow(): void {
    const { shownId } = mainState.getState().workspaces;
    if (shownId === openId) return;
    if (openId) closeReplica(openId);
    openId = shownId;
    if (openId) openReplica(openId).onStatus(releaseWhenRested);
  }
  follow();
  document.addEventListener('visibilitychange', releaseWhenRested);
  mainState.subscribe(follow);
}
