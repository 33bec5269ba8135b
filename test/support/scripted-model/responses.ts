import { randomUUID } from 'node:crypto';
import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

export const responses: Dialect = {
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
