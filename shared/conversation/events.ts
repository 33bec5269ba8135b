import { z } from 'zod';

// What happens in a conversation with an agent. Each source is translated into these events once, at its edge.
// They are plain JSON, close to ACP's session updates, and are appended and never rewritten.

/** A subagent, or a member of a team of agents. Without one, the agent itself speaks. */
const author = z.string().optional();
/** Each is a `data:` address, a web address, or a path that the conversation's source can resolve. */
const images = z.array(z.string()).optional();

export const attachmentSchema = z.object({
  name: z.string(),
  mimeType: z.string().optional(),
  source: z.string().optional(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

/** A new file has no `oldText`. The texts may be the whole file, or the part that changed. */
const diffSchema = z.object({ path: z.string(), oldText: z.string().nullish(), newText: z.string() });
export type FileDiff = z.infer<typeof diffSchema>;
const diffs = z.array(diffSchema).optional();

const planEntrySchema = z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) });
export type PlanEntry = z.infer<typeof planEntrySchema>;

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
  kind: z
    .enum(['read', 'edit', 'delete', 'move', 'search', 'execute', 'think', 'fetch', 'switch_mode', 'other'])
    .optional(),
  /** What the call does, in the agent's words. */
  title: z.string().optional(),
  /** How the tool itself presents the call. */
  preview: z.unknown().optional(),
  author,
  images,
  diffs,
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** An action that the agent tried and was not allowed. `detail` is the command or path on one line, and may be empty. */
export const denialSchema = z.object({ tool: z.string(), detail: z.string() });
export type Denial = z.infer<typeof denialSchema>;

export const decisionSchema = z.enum([
  'allow',
  'allow_for_conversation',
  'allow_for_session',
  'allow_everywhere',
  'answer',
  'deny',
]);
export type Decision = z.infer<typeof decisionSchema>;

export const noticeSchema = z.object({
  type: z.literal('notice'),
  level: z.enum(['info', 'warning', 'error']),
  text: z.string(),
  /** Names the cause. `unsent` says that `prompt` never reached the agent. */
  code: z.string().optional(),
  /** The account that the user must connect. */
  account: z.string().optional(),
  /** The message that the user may want to send again. */
  prompt: z.string().optional(),
});

/** Stands first in a reading that has only the last events. */
export const EARLIER_EVENTS = {
  type: 'notice',
  level: 'info',
  code: 'earlier',
  text: 'Reading the earlier steps…',
} as const;

export const conversationEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    text: z.string(),
    at: z.number().optional(),
    attachments: z.array(attachmentSchema).optional(),
    /** For a message sent during a turn: whether the agent hears it now, or when the turn has ended. */
    duringTurn: z.enum(['steered', 'queued']).optional(),
  }),
  // Pieces of text, of reasoning and of a cloud run's raw output are joined as they are, so a line brings its own break.
  z.object({ type: z.literal('text'), text: z.string(), author }),
  z.object({ type: z.literal('reasoning'), text: z.string(), author }),
  z.object({ type: z.literal('output'), text: z.string(), author }),
  // The whole plan, which replaces the turn's earlier one.
  z.object({ type: z.literal('plan'), entries: z.array(planEntrySchema) }),
  toolCallSchema.extend({ type: z.literal('toolCall') }),
  // What became known of a call after it began.
  toolCallSchema.partial().extend({ type: z.literal('toolUpdate'), id: z.string() }),
  z.object({
    type: z.literal('toolResult'),
    id: z.string(),
    /** Shown if the call itself was missed. */
    name: z.string().optional(),
    /** Text, or any JSON. */
    output: z.unknown().optional(),
    failed: z.boolean(),
    images,
    diffs,
  }),
  denialSchema.extend({ type: z.literal('denial'), callId: z.string().optional() }),
  z.object({
    type: z.literal('approval'),
    /** If a call has this id, it supplies a missing `tool` or `input`. */
    id: z.string(),
    tool: z.string(),
    /** Exactly what will happen. */
    input: z.record(z.string(), z.unknown()).optional(),
    diffs,
    /** What an allow grants, such as "Reach example.com". */
    title: z.string().optional(),
    /** The agent's own question, and its ready-made answers. */
    question: z.string().optional(),
    choices: z.array(z.string()).optional(),
    /** If allowed, it runs with the user's own rights. */
    unconfined: z.boolean().optional(),
    offers: z.array(decisionSchema),
    /** False for the record of an earlier request, which says nothing about now. */
    waiting: z.boolean(),
  }),
  z.object({
    type: z.literal('decision'),
    id: z.string(),
    /** A `Decision`, unless a server names one that this app does not know, or none. */
    decision: z.string(),
    /** The note, the reason or the answer. */
    remark: z.string().optional(),
  }),
  noticeSchema,
  z.object({
    type: z.literal('end'),
    /** `completed`, `cancelled`, `error`, or the source's own word. */
    reason: z.string(),
    inputTokens: z.number().optional(),
    outputTokens: z.number().optional(),
    costUsd: z.number().optional(),
    durationMs: z.number().optional(),
  }),
]);
export type ConversationEvent = z.infer<typeof conversationEventSchema>;
export type EventOf<Type extends ConversationEvent['type']> = Extract<ConversationEvent, { type: Type }>;

const DETAIL_KEYS = ['command', 'file_path', 'filePath', 'path', 'dir_path', 'url', 'pattern', 'query'];
const MAX_DETAIL_CHARACTERS = 200;

/** What a call acts on, on one short line. */
export function detailOf(input: ToolCall['input']): string {
  const detail = DETAIL_KEYS.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  const line = detail.slice(0, MAX_DETAIL_CHARACTERS).replace(/\s+/g, ' ').trim();
  return detail.length > MAX_DETAIL_CHARACTERS ? `${line}…` : line;
}
