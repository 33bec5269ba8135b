import { z } from 'zod';
import { fittingEntries } from '../parse-json.ts';

export const MESSAGE_LIMITS = {
  recipients: 50,
  subjectCharacters: 200,
  messageCharacters: 16_000,
  attachments: 10,
  /** Of one attachment sent as `data`, decoded. A larger one is uploaded first and sent as `url`. */
  inlineBytes: 5 * 2 ** 20,
} as const;
export const MAX_ASSISTANT_NAME_CHARACTERS = 24;

const { recipients, subjectCharacters, messageCharacters, attachments, inlineBytes } = MESSAGE_LIMITS;
const address = z.string().min(1);

/** Reported as `too_big`, like zod's own `max`, which cannot measure these. */
function atMost<Value>(maximum: number, sizeOf: (value: Value) => number, message: string): z.core.CheckFn<Value> {
  return ({ value, issues }) => {
    if (sizeOf(value) > maximum) issues.push({ code: 'too_big', origin: 'file', maximum, input: value, message });
  };
}

function decodedBytes(base64: string): number {
  return (base64.length / 4) * 3 - Number(base64.endsWith('=')) - Number(base64.endsWith('=='));
}

const inlineData = z
  .base64()
  .check(atMost(inlineBytes, decodedBytes, `An attachment sent as data can be at most ${inlineBytes / 2 ** 20} MiB.`));
const recipientsSchema = z
  .union([address, z.array(address).min(1)], 'Name one recipient or several, none of them empty.')
  .check(atMost(recipients, (to) => [to].flat().length, `A message can have at most ${recipients} recipients.`));

const attachmentSchema = z
  .strictObject({
    name: z.string().min(1),
    type: z.string().optional(),
    data: inlineData.optional(),
    url: z.url().optional(),
  })
  .refine(({ data, url }) => (data === undefined) !== (url === undefined), 'An attachment has either data or a url.');

/** The messages of its issues are fit to show. */
export const messageRequestSchema = z.strictObject({
  /** Emails, numbers or `operator://<name>`. Left out, the account's default operator. */
  to: recipientsSchema.optional(),
  /** A new task's name, or `task://<id>`. */
  subject: z
    .string()
    .min(1, 'A subject cannot be empty.')
    .max(subjectCharacters, `A subject can have at most ${subjectCharacters} characters.`)
    .optional(),
  message: z
    .string()
    .min(1, 'A message cannot be empty.')
    .max(messageCharacters, `A message can have at most ${messageCharacters.toLocaleString('en')} characters.`),
  attachment: z.array(attachmentSchema).max(attachments, `A message can have at most ${attachments} files.`).optional(),
});
export type MessageRequest = z.infer<typeof messageRequestSchema>;

export const messageAnswerSchema = z.object({
  /** The task, or the room when there is no subject. */
  id: z.string(),
  link: z.string(),
  /** For a message classed `remember`, best first. */
  results: fittingEntries(
    z.object({ id: z.string(), name: z.string().optional(), snippet: z.string().default(''), score: z.number() }),
  ).optional(),
});
export type MessageAnswer = z.infer<typeof messageAnswerSchema>;

const textOrNull = z.string().nullable().default(null);

export const assistantSchema = z.looseObject({
  id: z.string(),
  name: z.string(),
  email: textOrNull,
  created: z.boolean(),
});
export type Assistant = z.infer<typeof assistantSchema>;

const inboxMessageSchema = z.looseObject({
  id: z.string(),
  created: z.string(),
  from: z.enum(['assistant', 'you', 'other']).catch('other'),
  name: textOrNull,
  email: textOrNull,
  subject: textOrNull,
  task: z
    .object({ id: z.string(), name: z.string().default('') })
    .nullable()
    .default(null),
  text: z.string().default(''),
  /** Like `file.url`, it answers a link when asked with the account's credentials: see `readLinkAt`. */
  htmlUrl: textOrNull,
  file: z
    .object({ id: z.string(), name: z.string(), type: textOrNull, kind: z.string(), url: z.string() })
    .nullable()
    .default(null),
});
export type InboxMessage = z.infer<typeof inboxMessageSchema>;

export const inboxSchema = z.object({
  messages: fittingEntries(inboxMessageSchema),
  before: z.string().optional(),
  more: z.boolean(),
});
export type Inbox = z.infer<typeof inboxSchema>;
