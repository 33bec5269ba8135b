import { create } from 'zustand';
import { navigate } from '#renderer/app/navigation.ts';
import { toast } from '#renderer/ui/toast.tsx';
import { refuseUpload } from '#shared/irene/client.ts';
import { keyOf, type SessionRef, sessionRoute } from '#shared/irene/session-ref.ts';
import type { Result } from '#shared/result.ts';
import { changeDraft, moveDraft } from '../data/drafts.ts';
import { ensureSession, uploadToIrene } from '../data/send.ts';
import { refreshSessions } from '../data/sessions.ts';

const useUploadCounts = create<Record<string, number>>(() => ({}));

export function useIsUploading(session: SessionRef): boolean {
  return useUploadCounts((counts) => Boolean(counts[keyOf(session)]));
}

const beingMade = new Map<string, Promise<Result<SessionRef>>>();

/** A message and files that are given before `moveInto` all go to one session. */
export function sessionFor(shown: SessionRef): Promise<Result<SessionRef>> {
  const key = keyOf(shown);
  const session =
    beingMade.get(key) ??
    ensureSession(shown).then((made) => {
      if (!made.ok) beingMade.delete(key);
      return made;
    });
  beingMade.set(key, session);
  return session;
}

function countUploads(session: SessionRef, change: number): void {
  const key = keyOf(session);
  useUploadCounts.setState((counts) => ({ [key]: (counts[key] ?? 0) + change }));
}

/** Takes the user and the draft into a session that has just been made. False when there is no such session. */
export function moveInto(from: SessionRef, made: SessionRef): boolean {
  beingMade.delete(keyOf(from));
  if (from.sessionId === made.sessionId) return false;
  moveDraft(from, made);
  void refreshSessions(made.agentId);
  navigate(sessionRoute(made));
  return true;
}

export async function uploadFiles(from: SessionRef, given: File[]): Promise<void> {
  // Before the session is made, which would otherwise be left empty.
  const files = given.filter((file) => {
    const refusal = refuseUpload(file);
    if (refusal) toast(refusal.error, { error: true });
    return !refusal;
  });
  if (files.length === 0) return;
  countUploads(from, files.length);
  const target = await sessionFor(from);
  countUploads(from, -files.length);
  if (!target.ok) return toast(target.error, { error: true });
  const session = target.value;
  moveInto(from, session);
  countUploads(session, files.length);
  for (const file of files) {
    const uploaded = await uploadToIrene(session, file);
    // An agent learns of a file only from the message.
    if (uploaded.ok) changeDraft(session, (text) => `${text.trimEnd()} ${uploaded.value} `.trimStart());
    else toast(uploaded.error, { error: true });
    countUploads(session, -1);
  }
}
