import { useEffect } from 'react';
import { create } from 'zustand';
import { beforeQuit } from '#renderer/app/before-quit.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { cache, ifPossible, rowFor } from './cache.ts';

const useDrafts = create<Record<string, string>>(() => ({}));

// A read waits for the writes before it.
beforeQuit(() => cache.drafts.count());

export function useDraft(session: SessionRef): string {
  const key = keyOf(session);
  useEffect(() => {
    void ifPossible(cache.drafts.get(key)).then((stored) =>
      useDrafts.setState((drafts) => ({ [key]: drafts[key] ?? stored?.text ?? '' })),
    );
  }, [key]);
  return useDrafts((drafts) => drafts[key] ?? '');
}

export function changeDraft(session: SessionRef, change: (text: string) => string): void {
  const row = rowFor(session);
  const text = change(useDrafts.getState()[row.key] ?? '');
  useDrafts.setState({ [row.key]: text });
  void ifPossible<unknown>(text ? cache.drafts.put({ ...row, text }) : cache.drafts.delete(row.key));
}

export function moveDraft(from: SessionRef, to: SessionRef): void {
  changeDraft(to, (text) => (useDrafts.getState()[keyOf(from)] ?? '') + text);
  changeDraft(from, () => '');
}
