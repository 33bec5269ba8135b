import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { resolveInside } from '../../inside-folder.ts';
import type { Permission, PermissionRequest } from '../../turn.ts';
import { asPlainPrompt, toolInputSchema } from '../common.ts';
import type { AgentConnection, AgentLink, LaunchRequest, Verdict } from '../driver.ts';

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

/** The input of its tool for asking the user. */
const questionsSchema = z.array(
  z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })).catch([]) }),
);

/** Claude Code sends the file behind an `@path` unasked. A variable stops that too, but it is not a documented one. */
function escapeOutsideMentions(prompt: string): string {
  return prompt.replace(/(?<=^|\s)@(?="?([/\\~]|\.\.|[a-z]:[/\\]))/gi, '\\@');
}

async function requestOf({ request_id, request }: Line<'control_request'>, folder: string): Promise<PermissionRequest> {
  const { tool_use_id: id = request_id, tool_name: name, input } = request;
  const call = { id, name, input };
  const questions = questionsSchema.safeParse(input.questions).data;
  if (questions) {
    return {
      call,
      questions: questions.map(({ question, options }) => ({ question, choices: options.map(({ label }) => label) })),
    };
  }
  if (name === 'SandboxNetworkAccess') return { call, grant: { host: String(input.host) } };
  const path = input.file_path ?? input.notebook_path ?? input.path;
  const isOutside =
    typeof path === 'string' && (/^\s*~([/\\]|$)/.test(path) || !(await resolveInside(folder, path.trim())));
  return isOutside ? { call, grant: { write: [path] } } : { call };
}

export function connectClaude(link: AgentLink, { folder, access, asksBeforeChanges }: LaunchRequest): AgentConnection {
  let settle: (verdict: Verdict) => void = () => {};
  // Streamed text is printed once more as a whole block.
  let wasStreamed = false;
  // A resumed session first reports any command that was cut off, with an empty result of its own.
  let isReportingTask = false;
  // At the output limit it has the model go on, and its result then holds the last part alone.
  let wasCut = false;
  let isContinuation = false;

  const say = (text: string): void =>
    link.send({ type: 'user', message: { role: 'user', content: escapeOutsideMentions(asPlainPrompt(text)) } });

  async function answerRequest(line: Line<'control_request'>): Promise<void> {
    const request = await requestOf(line, folder);
    const isRoutine =
      !asksBeforeChanges &&
      access !== 'readOnly' &&
      !request.grant &&
      request.call.name === 'Write' &&
      !/[/\\]\./.test(`${request.call.input.file_path}`.replace(folder, ''));
    const permission: Permission = isRoutine ? { allow: true } : await link.ask(request);
    const answers = request.questions?.map(({ question }, index) => [
      question,
      permission.allow && permission.answers?.[index],
    ]);
    const updatedInput = { ...request.call.input, ...(answers && { answers: Object.fromEntries(answers) }) };
    const response = permission.allow
      ? { behavior: 'allow', updatedInput }
      : { behavior: 'deny', message: permission.reason };
    link.send({ type: 'control_response', response: { subtype: 'success', request_id: line.request_id, response } });
  }

  function readSystem(line: Line<'system'>): void {
    isReportingTask ||= line.subtype === 'task_notification';
    if (line.subtype === 'init' && line.session_id) link.report.session(line.session_id);
    if (line.subtype === 'permission_denied') link.report.deny(line.tool_use_id);
    // One retry may renew a token. Claude Code would go on for three minutes.
    if (line.subtype === 'api_retry' && line.error_status === 401 && line.attempt > 1) {
      settle({ ok: false, error: 'The provider refused its credentials (401).' });
    }
  }

  function readResult(line: Line<'result'>): void {
    const { report } = link;
    for (const denial of line.permission_denials) report.deny(denial.tool_use_id);
    if (line.usage) {
      const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens: output } = line.usage;
      report.countTokens({ input: input_tokens + cache_creation_input_tokens + cache_read_input_tokens, output });
    }
    if (!line.is_error && !isContinuation) report.setAnswer(line.result);
    settle(line.is_error ? { ok: false, error: line.result || line.errors.join('\n') } : { ok: true });
  }

  function read(text: string): void {
    const line = parseJson(text, lineSchema);
    const progress = link.report;
    switch (line?.type) {
      case 'system':
        readSystem(line);
        return;
      case 'result':
        if (isReportingTask && line.num_turns === 0 && !line.is_error) isReportingTask = false;
        else readResult(line);
        return;
      case 'control_request':
        void answerRequest(line);
        return;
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
  }

  return {
    read,
    async open() {},
    async steer({ text }) {
      say(text);
      return true;
    },
    prompt: ({ text }) =>
      new Promise((resolve) => {
        settle = resolve;
        say(text);
      }),
  };
}
