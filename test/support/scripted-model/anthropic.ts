import { randomUUID } from 'node:crypto';
import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

const STOP_REASONS = { cut: 'max_tokens', refusal: 'refusal' };

export const anthropic: Dialect = {
  path: /\/messages$/,
  write: (file) => ['Write', { file_path: file, content: WRITTEN_TEXT }],
  read: (file) => ['Read', { file_path: file }],
  shell: (command) => ['Bash', { command }],
  reply(text, call, stop) {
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
      ...(text ? block(0, { type: 'text', text: '' }, words) : []),
      ...(call ? block(text ? 1 : 0, { type: 'tool_use', ...call, input: {} }, [json]) : []),
      {
        type: 'message_delta',
        delta: { stop_reason: stop ? STOP_REASONS[stop] : call ? 'tool_use' : 'end_turn' },
        usage,
      },
      { type: 'message_stop' },
    ];
  },
  usageLimit: (resetsAt) => ({
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(Math.round(resetsAt / 1000)),
    },
    body: { type: 'error', error: { type: 'rate_limit_error', message: 'The scripted limit is reached.' } },
  }),
};
