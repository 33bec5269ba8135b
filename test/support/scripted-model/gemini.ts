import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

const FINISH_REASONS = { cut: 'MAX_TOKENS', refusal: 'SAFETY' };

export const gemini: Dialect = {
  path: /:(stream)?generateContent$/i,
  write: (file) => ['write_file', { file_path: file, content: WRITTEN_TEXT }],
  read: (file) => ['read_file', { file_path: file }],
  shell: (command) => ['run_shell_command', { command }],
  reply(text, call, stop) {
    // A blocked reply has no text.
    const said = stop === 'refusal' ? [] : [{ text }];
    const parts = call ? [...said, { functionCall: { name: call.name, args: call.input } }] : said;
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 };
    const finishReason = stop ? FINISH_REASONS[stop] : 'STOP';
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata }];
  },
  usageLimit(resetsAt) {
    const retryDelay = `${Math.ceil((resetsAt - Date.now()) / 1000)}s`;
    const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay }];
    const message = 'You exceeded your current quota.';
    return { body: { error: { code: 429, status: 'RESOURCE_EXHAUSTED', message, details } } };
  },
};
