import { adoptDrafts, changeDraft, useDrafts } from '#renderer/app/use-draft.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { cache, ifPossible } from './cache.ts';

/** An agent belongs to no workspace, so its drafts show in all of them. */
const draftKey = (session: SessionRef): string => `irene:${keyOf(session)}/message`;

async function adoptCachedDrafts(): Promise<void> {
  const rows = await cache.drafts.toArray();
  if (await adoptDrafts(rows.map((row) => [draftKey(row), row.text]))) await cache.drafts.clear();
}

void ifPossible(adoptCachedDrafts());

export function useSessionDraft(session: SessionRef): string {
  return useDrafts((drafts) => drafts[draftKey(session)] ?? '');
}

export function changeSessionDraft(session: SessionRef, change: (text: string) => string): void {
  changeDraft(draftKey(session), change);
}

export function moveDraft(from: SessionRef, to: SessionRef): void {
  changeSessionDraft(to, (text) => (useDrafts.getState()[draftKey(from)] ?? '') + text);
  changeSessionDraft(from, () => '');
}
