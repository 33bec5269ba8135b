import { type CallResult, callJson } from '../http/call.ts';
import { route, type Transport } from '../http/transport.ts';
import {
  type Assistant,
  assistantSchema,
  type Inbox,
  inboxSchema,
  type MessageAnswer,
  type MessageRequest,
  messageAnswerSchema,
} from './message.ts';

/** Up to ten attachments travel in the request itself. */
const SEND_TIMEOUT_MS = 10 * 60_000;

/** Safe to repeat under the same `idempotencyKey`. */
export function sendMessage(
  transport: Transport,
  message: MessageRequest,
  idempotencyKey: string,
  signal?: AbortSignal,
): Promise<CallResult<MessageAnswer>> {
  return callJson(transport, '/message', messageAnswerSchema, {
    method: 'POST',
    json: message,
    headers: { 'idempotency-key': idempotencyKey },
    timeoutMs: message.attachment?.length ? SEND_TIMEOUT_MS : undefined,
    signal,
  });
}

/** `notFound` for an account with no assistant. */
export function getAssistant(transport: Transport, signal?: AbortSignal): Promise<CallResult<Assistant>> {
  return callJson(transport, '/assistant', assistantSchema, { signal });
}

/** Makes whatever is missing of the assistant and its mailbox. */
export function createAssistant(transport: Transport, name?: string): Promise<CallResult<Assistant>> {
  return callJson(transport, '/assistant', assistantSchema, { method: 'POST', json: { name } });
}

export function readInbox(
  transport: Transport,
  query: { before?: string; limit?: number } = {},
  signal?: AbortSignal,
): Promise<CallResult<Inbox>> {
  return callJson(transport, '/inbox', inboxSchema, { query, signal });
}

/** For a browser: it redirects to the conversation on the web, and needs no credentials. */
export function conversationPath(id: string): string {
  return route`/c/${id}`;
}
