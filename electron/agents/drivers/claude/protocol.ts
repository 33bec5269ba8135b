import { z } from 'zod';
import { toolInputSchema } from '../common.ts';

// What Claude Code prints with `--output-format stream-json`, as far as the app reads it.

const count = z.number().catch(0);
const optionalText = z.string().optional().catch(undefined);

const resultPartSchema = z.object({
  text: optionalText,
  source: z.object({ media_type: z.string(), data: z.string() }).optional().catch(undefined),
});

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: toolInputSchema }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z
      .preprocess((text) => (typeof text === 'string' ? [{ text }] : text), z.array(resultPartSchema))
      .catch([]),
    is_error: z.boolean().catch(false),
  }),
]);
export type Block<Type> = Extract<z.infer<typeof blockSchema>, { type: Type }>;

const toolUse = { tool_name: z.string(), tool_use_id: optionalText };

const requestSchema = z.discriminatedUnion('subtype', [
  z.object({
    subtype: z.literal('can_use_tool'),
    ...toolUse,
    input: toolInputSchema,
    decision_reason_type: optionalText,
  }),
  z.object({
    subtype: z.literal('hook_callback'),
    callback_id: z.string(),
    input: z.object({
      ...toolUse,
      hook_event_name: z.string(),
      tool_input: toolInputSchema,
      cwd: z.string(),
      transcript_path: optionalText,
      agent_id: optionalText,
    }),
  }),
]);
export type Request<Subtype = string> = Extract<z.infer<typeof requestSchema>, { subtype: Subtype }>;

export const lineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: optionalText,
    tool_use_id: z.string().default(''),
    error_status: count,
    attempt: count,
    retry_delay_ms: count,
    memory_paths: z.object({ auto: optionalText }).optional().catch(undefined),
  }),
  z.object({
    type: z.literal('stream_event'),
    parent_tool_use_id: optionalText,
    event: z.object({
      type: z.string(),
      delta: z.object({ text: optionalText, thinking: optionalText, stop_reason: optionalText }).optional(),
    }),
  }),
  z.object({
    type: z.enum(['assistant', 'user']),
    /** Set on a subagent's messages. */
    parent_tool_use_id: optionalText,
    /** Set on a message that only words an error, which the result repeats. */
    error: optionalText,
    message: z.object({ content: z.array(blockSchema.optional().catch(undefined)) }),
    tool_use_result: z
      .object({ originalFile: optionalText, task: z.object({ id: z.string() }).optional().catch(undefined) })
      .catch({}),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: requestSchema.optional().catch(undefined),
  }),
  z.object({ type: z.literal('control_cancel_request'), request_id: z.string() }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({ request_id: z.string(), error: optionalText, response: z.unknown().optional() }),
  }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean().default(false),
    result: z.string().catch(''),
    num_turns: z.number().optional(),
    stop_reason: optionalText,
    api_error_status: count,
    errors: z.array(z.string()).catch([]),
    permission_denials: z.array(z.object({ tool_use_id: z.string() })).catch([]),
    total_cost_usd: count,
    usage: z
      .object({
        input_tokens: count,
        cache_creation_input_tokens: count,
        cache_read_input_tokens: count,
        output_tokens: count,
      })
      .optional(),
  }),
]);
export type Line<Type = string> = Extract<z.infer<typeof lineSchema>, { type: Type }>;
export type MessageLine = Extract<Line, { message: object }>;

/** Its answer to `get_session_cost`, in US dollars. */
export const costSchema = z
  .object({ text: z.string() })
  .transform(({ text }) => Number(/\$([\d.]+)/.exec(text)?.[1]))
  .pipe(z.number());

/** Its answer to `initialize`. */
export const greetingSchema = z.object({
  commands: z.array(z.object({ name: z.string(), description: z.string().catch('') })).catch([]),
  models: z.array(z.object({ value: z.string(), displayName: z.string() })).catch([]),
  hooks_applied: z.boolean().optional(),
  sandbox_enabled: z.boolean().optional(),
});
