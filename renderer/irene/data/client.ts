import { relayTransport, relayUrl } from '#shared/http/relay.ts';
import { createIreneClient, filePath, type IreneClient } from '#shared/irene/client.ts';
import type { SessionRef } from '#shared/irene/session-ref.ts';

export function clientFor(agentId: string): IreneClient {
  return createIreneClient(relayTransport(agentId));
}

export function fileUrl({ agentId, sessionId }: SessionRef, path: string): string {
  return relayUrl(agentId, filePath(sessionId, path));
}
