import type { Assistant, InboxMessage } from '../worklyn/message.ts';
import type { DraftMessage } from './message.ts';

export type Mail = InboxMessage & { isRead: boolean };

export interface InboxPage {
  messages: Mail[];
  /** In the cache, or on the server. */
  hasOlder: boolean;
  /** False until the inbox has been read from the server once. */
  isKnown: boolean;
  /** `null` for an account that has none, and absent until the server has been asked. */
  assistant?: Assistant | null;
}

/** Enough to list a message, or to announce it. */
export interface UnreadMail {
  id: string;
  created: string;
  sender: string;
  summary: string;
  route: string;
}

export function senderOf({ from, name, email }: InboxMessage): string {
  if (from === 'you') return 'You';
  return name || email || (from === 'assistant' ? 'Your assistant' : 'Someone');
}

export function summarize(message: InboxMessage): UnreadMail {
  const { id, created, subject, text, file } = message;
  const summary = (subject || text || file?.name || '').slice(0, 140);
  return { id, created, sender: senderOf(message), summary, route: `/inbox/${encodeURIComponent(id.toWellFormed())}` };
}

/** A reply joins the message's task, and goes to its sender when that is someone outside. */
export function replyAddress({ from, email, task }: InboxMessage): Pick<DraftMessage, 'to' | 'subject'> {
  return { to: from === 'other' && email ? [email] : [], subject: task ? `task://${task.id}` : '' };
}
