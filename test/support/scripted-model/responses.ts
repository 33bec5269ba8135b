import { randomUUID } from 'node:crypto';
import { type Dialect, WRITTEN_TEXT } from './dialects.ts';

function ending(stop?: 'cut' | 'refusal'): object {
  const response = { id: randomUUID(), usage: { input_tokens: 100, output_tokens: 20, total_tokens: 120 } };
  if (!stop) return { type: 'response.completed', response };
  const incomplete_details = { reason: stop === 'cut' ? 'max_output_tokens' : 'content_filter' };
  return { type: 'response.incomplete', response: { ...response, incomplete_details } };
}

export const responses: Dialect = {
  path: /\/responses$/,
  write: (file) =>
    responses.shell(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+${WRITTEN_TEXT}*** End Patch\nEND`),
  read: (file) => responses.shell(`cat '${file}'`),
  // Codex would otherwise go on after ten seconds, with the command still running.
  shell: (cmd) => ['exec_command', { cmd, yield_time_ms: 30_000 }],
  reply(text, call, stop) {
    const message = { type: 'message', id: randomUUID(), role: 'assistant', content: [] };
    // A tool in a namespace is scripted as `namespace.name`.
    const [name, namespace] = call?.name.split('.').reverse() ?? [];
    const item = call && {
      type: 'function_call',
      call_id: call.id,
      name,
      namespace,
      arguments: JSON.stringify(call.input),
    };
    return [
      { type: 'response.output_item.added', item: message },
      ...text.split(/(?= )/).map((delta) => ({ type: 'response.output_text.delta', delta })),
      { type: 'response.output_item.done', item: { ...message, content: [{ type: 'output_text', text }] } },
      ...(item ? [{ type: 'response.output_item.done', item }] : []),
      ending(stop),
    ];
  },
  usageLimit(resetsAt) {
    const seconds = Math.round(resetsAt / 1000);
    return {
      headers: {
        'x-codex-primary-used-percent': '100',
        'x-codex-primary-window-minutes': '300',
        'x-codex-primary-reset-at': String(seconds),
      },
      body: { error: { type: 'usage_limit_reached', resets_at: seconds } },
    };
  },
};
