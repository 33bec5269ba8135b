import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import { call } from '#shared/ipc/client.ts';
import { markSeen } from '../actions.ts';
import type { Conversation } from '../conversations.ts';

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** While the window shows a conversation, its endings count as seen, and its agent may ask questions. */
export function usePresence(conversation: Conversation): void {
  const isVisible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  const { id } = conversation;
  useEffect(() => {
    if (!isVisible) return;
    void call('errands.watch', { conversation: id });
    return () => void call('errands.watch', {});
  }, [id, isVisible]);

  const news = conversation.unseen.map((run) => `${run.id} ${run.delivery}`).join();
  const mark = useEffectEvent(() => void markSeen([conversation]));
  useEffect(() => {
    if (isVisible && news) mark();
  }, [news, isVisible]);
}
