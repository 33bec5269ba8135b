import { closeReplica, openReplica } from '#renderer/replica/open.ts';
import { mainState } from './main-state.ts';

/** Keeps the replica of the workspace on screen open, and no other. It starts before React, so both boot at once. */
export function keepShownReplicaOpen(): void {
  let openId: string | undefined;
  function follow(): void {
    const { shownId } = mainState.getState().workspaces;
    if (shownId === openId) return;
    if (openId) closeReplica(openId);
    openId = shownId;
    if (openId) openReplica(openId);
  }
  follow();
  mainState.subscribe(follow);
}
