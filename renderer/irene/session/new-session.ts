import { navigate } from '#renderer/app/navigation.ts';
import { keyOf, type SessionRef, sessionRoute } from '#shared/irene/session-ref.ts';
import type { Result } from '#shared/result.ts';
import { moveDraft } from '../data/drafts.ts';
import { ensureSession } from '../data/send.ts';
import { refreshSessions } from '../data/sessions.ts';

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

/** Takes the user and the draft into a session that has just been made. False when there is no such session. */
export function moveInto(from: SessionRef, made: SessionRef): boolean {
  beingMade.delete(keyOf(from));
  if (from.sessionId === made.sessionId) return false;
  moveDraft(from, made);
  void refreshSessions(made.agentId);
  navigate(sessionRoute(made));
  return true;
}
