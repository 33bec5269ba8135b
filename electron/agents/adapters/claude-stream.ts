import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { messageOf } from '#shared/result.ts';
import type { Progress } from '../progress.ts';
import type { Turn } from '../turn.ts';
import { type Launch, type Reply, toolInputSchema } from './adapter.ts';

const resultTextSchema = z.union([
  z.string(),
  z.array(z.object({ text: z.string().default('') })).transform((parts) => parts.map(({ text }) => text).join('\n')),
]);

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: toolInputSchema }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: resultTextSchema.catch(''),
    is_error: z.boolean().catch(false),
  }),
]);

const count = z.number().catch(0);

const lineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: z.string().optional(),
    tool_use_id: z.string().default(''),
    error_status: count,
    attempt: count,
  }),
  z.object({
    type: z.literal('stream_event'),
    event: z.object({
      type: z.string(),
      delta: z
        .object({ text: z.string().optional(), thinking: z.string().optional(), stop_reason: z.string().nullish() })
        .optional(),
    }),
  }),
  z.object({
    type: z.enum(['assistant', 'user']),
    /** Set on a message that only words an error, which the result repeats. */
    error: z.unknown().optional(),
    message: z.object({ content: z.array(blockSchema.optional().catch(undefined)) }),
  }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({ tool_name: z.string(), input: toolInputSchema, tool_use_id: z.string().optional() }),
  }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean().default(false),
    result: z.string().catch(''),
    num_turns: z.number().optional(),
    errors: z.array(z.string()).catch([]),
    permission_denials: z.array(z.object({ tool_use_id: z.string() })).catch([]),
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
type Line<Type> = Extract<z.infer<typeof lineSchema>, { type: Type }>;

function readSystem(line: Line<'system'>, progress: Progress): void {
  if (line.subtype === 'init' && line.session_id) progress.session(line.session_id);
  if (line.subtype === 'permission_denied') progress.deny(line.tool_use_id);
  // One retry may renew a token. Claude Code would go on for three minutes.
  if (line.subtype === 'api_retry' && line.error_status === 401 && line.attempt > 1) {
    progress.fail('The provider refused its credentials (401).');
  }
}

function readResult(line: Line<'result'>, progress: Progress, isLastPart: boolean): void {
  for (const denial of line.permission_denials) progress.deny(denial.tool_use_id);
  if (line.usage) {
    const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens: output } = line.usage;
    progress.countTokens({ input: input_tokens + cache_creation_input_tokens + cache_read_input_tokens, output });
  }
  if (line.is_error) progress.fail(line.result || line.errors.join('\n'));
  else progress.succeed(isLastPart ? undefined : line.result);
}

/** Claude Code sends the file behind an `@path` unasked. A variable stops that too, but it is not a documented one. */
export function escapeOutsideMentions(prompt: string): string {
  return prompt.replace(/(?<=^|\s)@(?="?([/\\~]|\.\.|[a-z]:[/\\]))/gi, '\\@');
}

export function userMessage(text: string): object {
  return { type: 'user', message: { role: 'user', content: escapeOutsideMentions(text) } };
}

async function answerRequest(
  { request_id, request }: Line<'control_request'>,
  turn: Turn,
  reply: Reply,
): Promise<void> {
  const { tool_use_id: id = request_id, tool_name: name, input } = request;
  const approval = (await turn.approve?.({ id, name, input })) ?? { allow: false, reason: 'Nobody can be asked.' };
  // A message that arrives while a tool waits reaches the model together with the tool's result.
  const remarks = [...(approval.allow && approval.note ? [approval.note] : []), ...(turn.takeNudges?.() ?? [])];
  if (remarks.length > 0) reply(userMessage(['The user adds:', ...remarks].join('\n')));
  const response = approval.allow
    ? { behavior: 'allow', updatedInput: approval.input ?? input }
    : { behavior: 'deny', message: approval.reason };
  reply({ type: 'control_response', response: { subtype: 'success', request_id, response } });
}

export function createClaudeReader(turn: Turn): Launch['read'] {
  // Streamed text is printed once more as a whole block.
  let wasStreamed = false;
  // A resumed session first reports any command that was cut off, with an empty result of its own.
  let isReportingTask = false;
  // At the output limit it has the model go on, and its result then holds the last part alone.
  let wasCut = false;
  let isContinuation = false;

  return (text, progress, reply) => {
    const line = parseJson(text, lineSchema);
    switch (line?.type) {
      case 'system':
        isReportingTask ||= line.subtype === 'task_notification';
        return readSystem(line, progress);
      case 'result':
        if (isReportingTask && line.num_turns === 0 && !line.is_error) isReportingTask = false;
        else readResult(line, progress, isContinuation);
        return;
      case 'control_request':
        return void answerRequest(line, turn, reply).catch((thrown) => progress.fail(messageOf(thrown)));
      case 'stream_event': {
        const { type, delta } = line.event;
        if (type === 'content_block_start') wasStreamed = false;
        if (delta?.thinking) progress.think(delta.thinking);
        if (delta?.stop_reason) wasCut = delta.stop_reason === 'max_tokens';
        if (!delta?.text) return;
        if (!wasStreamed) isContinuation = wasCut;
        (wasStreamed || wasCut ? progress.sayMore : progress.say)(delta.text);
        wasStreamed = true;
        return;
      }
      case 'assistant':
      case 'user':
        for (const block of line.message.content) {
          if (block?.type === 'tool_use') progress.toolCall({ id: block.id, name: block.name, input: block.input });
          if (block?.type === 'tool_result') progress.toolResult(block.tool_use_id, block.content, block.is_error);
          if (block?.type !== 'text' || line.type !== 'assistant' || line.error) continue;
          if (!wasStreamed) progress.say(block.text);
          wasStreamed = false;
        }
    }
  };
}
