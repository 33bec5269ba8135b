import { route } from '../http/transport.ts';

/** An agent's id stands for one identity on one server, so no two people ever share a session's key. */
export interface SessionRef {
  agentId: string;
  sessionId: string;
}

export function keyOf({ agentId, sessionId }: SessionRef): string {
  return `${agentId}/${sessionId}`;
}

export function agentRoute(agentId: string): string {
  return route`/irene/${agentId}`;
}

export function sessionRoute({ agentId, sessionId }: SessionRef): string {
  return route`/irene/${agentId}/${sessionId}`;
}

export function approvalRoute(session: SessionRef, callId: string): string {
  return sessionRoute(session) + route`/approval/${callId}`;
}
