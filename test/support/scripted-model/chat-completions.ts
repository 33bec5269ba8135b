import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

const FINISH_REASONS = { cut: 'length', refusal: 'content_filter' };

export const chatCompletions: Dialect = {
  path: /\/chat\/completions$/,
  write: (file) => ['write', { filePath: file, content: WRITTEN_TEXT }],
  read: (file) => ['read', { filePath: file }],
  shell: (command) => ['bash', { command, description: 'A scripted command' }],
  reply(text, call, stop) {
    const tool_calls = call && [
      { index: 0, id: call.id, function: { name: call.name, arguments: JSON.stringify(call.input) } },
    ];
    const finish_reason = call ? 'tool_calls' : stop ? FINISH_REASONS[stop] : 'stop';
    const choice = { index: 0, delta: { content: text, tool_calls }, finish_reason };
    return [{ choices: [choice], usage: { prompt_tokens: call?.inputTokens ?? 100, completion_tokens: 20 } }];
  },
};
