import { z } from 'zod';
import { failure, type Result, success } from '../result.ts';
import { MESSAGE_LIMITS, type MessageRequest, messageRequestSchema } from '../worklyn/message.ts';

const RECIPIENT = /^(operator:\/\/.+|[^\s@]+@[^\s@]+|\+?[\s().-]*\d[\d\s().-]*)$/;

const isOperator = (address: string): boolean => address.startsWith('operator://');

const attachmentSchema = z.object({
  stagedId: z.uuid(),
  name: z.string().min(1),
  type: z.string(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export const draftMessageSchema = z.object({
  to: z.array(z.string()),
  subject: z.string().trim(),
  text: z.string(),
  attachments: z.array(attachmentSchema),
});
export type DraftMessage = z.infer<typeof draftMessageSchema>;

export function toRequest(
  { to, subject, text }: Omit<DraftMessage, 'attachments'>,
  attachment: NonNullable<MessageRequest['attachment']>,
): MessageRequest {
  return {
    message: text,
    ...(to.length > 0 && { to }),
    ...(subject !== '' && { subject }),
    ...(attachment.length > 0 && { attachment }),
  };
}

/** Applies the contract's limits, so that a message is not queued only to be refused hours later. */
export function checkMessage(draft: Omit<DraftMessage, 'attachments'> & { attachments: { name: string }[] }): Result {
  if (draft.text.trim() === '') return failure('invalid', 'Write a message first.');
  const stranger = draft.to.find((address) => !RECIPIENT.test(address));
  if (stranger !== undefined) {
    return failure('invalid', `“${stranger}” is not an email address, a phone number or operator://name.`);
  }
  if (draft.to.length > MESSAGE_LIMITS.recipients) {
    return failure('invalid', `A message can have at most ${MESSAGE_LIMITS.recipients} recipients.`);
  }
  if (draft.subject === '' && draft.to.length > 1 && draft.to.every(isOperator)) {
    return failure('invalid', 'A message to several operators needs a subject.');
  }
  const attachments = draft.attachments.map(({ name }) => ({ name, data: '' }));
  const issue = messageRequestSchema.safeParse(toRequest(draft, attachments)).error?.issues[0];
  return issue ? failure('invalid', issue.message) : success();
}

/** Reads a list as people type or paste it: with commas or semicolons, and with names as in `Sales <sales@…>`. */
export function parseRecipients(typed: string): string[] {
  const addresses = typed
    .replace(/"[^"]*"/g, '')
    .split(/[,;\n]/)
    .map((part) => (part.match(/<([^<>]*)>/)?.[1] ?? part).trim())
    .map((address) => address.replace(/^mailto:/i, '').replace(/^operator:\/\//i, 'operator://'))
    .map((address) => (isOperator(address) ? address : address.toLowerCase()));
  return [...new Set(addresses)].filter(Boolean);
}

export function taskOf({ subject }: DraftMessage): string | undefined {
  return subject.match(/^task:\/\/(.+)$/)?.[1];
}

export interface SentMessage {
  key: string;
  text: string;
  sentAt: number;
  /** The task or room that it went to. */
  threadId: string;
  /** What a `remember` message found, best first. */
  results?: { id: string; name?: string; snippet: string }[];
}
