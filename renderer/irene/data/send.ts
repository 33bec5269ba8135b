import { call } from '#shared/ipc/client.ts';
import type { IreneMessage } from '#shared/ipc/irene.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';
import { type Result, success } from '#shared/result.ts';
import { clientFor } from './client.ts';

/** An empty `sessionId` stands for a session that is yet to be made. */
export const NEW_SESSION = '';

/** The session exists before its first message is sent, so that there is always an id to attach to. */
export async function ensureSession({ agentId, sessionId }: SessionRef): Promise<Result<SessionRef>> {
  const made = sessionId === NEW_SESSION ? await clientFor(agentId).newSession() : success(sessionId);
  return made.ok ? success({ agentId, sessionId: made.value }) : made;
}

/** Answers once the turn has begun. With an `origin`, the main process is told how it ends. */
export async function sendToIrene(message: IreneMessage): Promise<Result<SessionRef & { turnId: string }>> {
  const session = await ensureSession(message);
  if (!session.ok) return session;
  const sent = await call('irene.send', { ...message, ...session.value });
  return sent.ok ? success({ ...session.value, ...sent.value }) : sent;
}

/** Gives the file's path in the session's workspace, which the agent may have changed to keep it unique. */
export async function uploadToIrene({ agentId, sessionId }: SessionRef, file: File): Promise<Result<string>> {
  const uploaded = await clientFor(agentId).upload(sessionId, file);
  return uploaded.ok ? success(uploaded.value.path) : uploaded;
}
