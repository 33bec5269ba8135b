import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

export const gemini: Dialect = {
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
