import { randomUUID } from 'node:crypto';

/** One tool call, in words that every agent has a tool for. */
export type Step = ({ write: string } | { read: string } | { shell: string } | { tool: string; input: object }) & {
  /** The size that is reported for the context, in OpenCode's dialect only. */
  inputTokens?: number;
};

export const WRITTEN_TEXT = 'written by the scripted model\n';

interface Call {
  id: string;
  name: string;
  input: object;
  inputTokens?: number;
}

/** How one vendor's API is spoken, and what its agent calls its tools. */
export interface Dialect {
  path: RegExp;
  write(file: string): [name: string, input: object];
  read(file: string): [name: string, input: object];
  shell(command: string): [name: string, input: object];
  /** The events of one streamed reply. Only Claude Code's dialect can say that it was cut at the output limit. */
  reply(text: string, call?: Call, isCut?: boolean): object[];
}

const anthropic: Dialect = {
  path: /\/messages$/,
  write: (file) => ['Write', { file_path: file, content: WRITTEN_TEXT }],
  read: (file) => ['Read', { file_path: file }],
  shell: (command) => ['Bash', { command }],
  reply(text, call, isCut) {
    const block = (index: number, start: object, deltas: object[]): object[] => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    const usage = { input_tokens: 100, output_tokens: 20 };
    const words = text.split(/(?= )/).map((word) => ({ type: 'text_delta', text: word }));
    const json = { type: 'input_json_delta', partial_json: JSON.stringify(call?.input) };
    return [
      {
        type: 'message_start',
        message: { id: randomUUID(), role: 'assistant', model: 'scripted', content: [], usage },
      },
      ...block(0, { type: 'text', text: '' }, words),
      ...(call ? block(1, { type: 'tool_use', ...call, input: {} }, [json]) : []),
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : isCut ? 'max_tokens' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const responses: Dialect = {
  path: /\/responses$/,
  write: (file) =>
    responses.shell(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+${WRITTEN_TEXT}*** End Patch\nEND`),
  read: (file) => responses.shell(`cat '${file}'`),
  shell: (cmd) => ['exec_command', { cmd }],
  reply(text, call) {
    const items = [
      { type: 'message', id: randomUUID(), role: 'assistant', content: [{ type: 'output_text', text }] },
      call && { type: 'function_call', call_id: call.id, name: call.name, arguments: JSON.stringify(call.input) },
    ];
    const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
    return [
      ...items.filter(Boolean).map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id: randomUUID(), usage } },
    ];
  },
};

const chatCompletions: Dialect = {
  path: /\/chat\/completions$/,
  write: (file) => ['write', { filePath: file, content: WRITTEN_TEXT }],
  read: (file) => ['read', { filePath: file }],
  shell: (command) => ['bash', { command, description: 'A scripted command' }],
  reply(text, call) {
    const tool_calls = call && [
      { index: 0, id: call.id, function: { name: call.name, arguments: JSON.stringify(call.input) } },
    ];
    const choice = { index: 0, delta: { content: text, tool_calls }, finish_reason: call ? 'tool_calls' : 'stop' };
    return [{ choices: [choice], usage: { prompt_tokens: call?.inputTokens ?? 100, completion_tokens: 20 } }];
  },
};

const gemini: Dialect = {
  path: /:(stream)?generateContent$/i,
  write: (file) => ['write_file', { file_path: file, content: WRITTEN_TEXT }],
  read: (file) => ['read_file', { file_path: file }],
  shell: (command) => ['run_shell_command', { command }],
  reply(text, call) {
    const parts = [{ text }, call && { functionCall: { name: call.name, args: call.input } }].filter(Boolean);
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 };
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
  },
};

export const DIALECTS = [anthropic, responses, chatCompletions, gemini];

function toolFor(dialect: Dialect, step: Step): [name: string, input: object] {
  if ('write' in step) return dialect.write(step.write);
  if ('read' in step) return dialect.read(step.read);
  return 'shell' in step ? dialect.shell(step.shell) : [step.tool, step.input];
}

export function callFor(dialect: Dialect, step: Step): Call {
  const [name, input] = toolFor(dialect, step);
  return { id: `call_${randomUUID().replaceAll('-', '')}`, name, input, inputTokens: step.inputTokens };
}
