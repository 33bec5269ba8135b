import { create } from 'zustand';
import { toast } from '#renderer/ui/toast.tsx';
import { refuseUpload } from '#shared/irene/client.ts';
import { keyOf, type SessionRef } from '#shared/irene/session-ref.ts';
import { changeSessionDraft } from '../data/drafts.ts';
import { uploadToIrene } from '../data/send.ts';
import { moveInto, sessionFor } from './new-session.ts';

const useUploadCounts = create<Record<string, number>>(() => ({}));

export function useIsUploading(session: SessionRef): boolean {
  return useUploadCounts((counts) => Boolean(counts[keyOf(session)]));
}

function countUploads(session: SessionRef, change: number): void {
  const key = keyOf(session);
  useUploadCounts.setState((counts) => ({ [key]: (counts[key] ?? 0) + change }));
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
    if (uploaded.ok) changeSessionDraft(session, (text) => `${text.trimEnd()} ${uploaded.value} `.trimStart());
    else toast(uploaded.error, { error: true });
    countUploads(session, -1);
  }
}
