import { z } from 'zod';
import type { FileDiff, ToolCall } from '#shared/conversation/events.ts';
import { toolInputSchema } from '../common.ts';

const step = { id: z.string(), status: z.string().catch('completed') };
const changeSchema = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
  diff: z.string(),
});

/** What Codex calls an item, where it is a tool call. */
export const toolItemSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('commandExecution'),
    ...step,
    command: z.string(),
    cwd: z.string().catch(''),
    aggregatedOutput: z.string().nullish(),
  }),
  z.object({ type: z.literal('fileChange'), ...step, changes: z.array(changeSchema) }),
  z.object({
    type: z.literal('mcpToolCall'),
    ...step,
    server: z.string(),
    tool: z.string(),
    arguments: toolInputSchema,
    result: z.object({ content: z.array(z.looseObject({ text: z.string().optional() })) }).nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.object({
    type: z.literal('collabAgentToolCall'),
    ...step,
    tool: z.string(),
    prompt: z.string().nullish(),
    receiverThreadIds: z.array(z.string()),
    agentsStates: z.record(z.string(), z.object({ status: z.string(), message: z.string().nullish() })).catch({}),
  }),
  z.object({ type: z.literal('webSearch'), ...step, query: z.string() }),
  z.object({ type: z.literal('imageView'), ...step, path: z.string() }),
]);
export type ToolItem = z.infer<typeof toolItemSchema>;
type Change = z.infer<typeof changeSchema>;

/** Codex gives the whole text of a file that is added or deleted, and the changed passages of any other. */
function diffsOf({ path, kind, diff }: Change): FileDiff[] {
  if (kind.type === 'add') return [{ path, newText: diff }];
  if (kind.type === 'delete') return [{ path, oldText: diff, newText: '' }];
  const side = (hunk: string, mark: string): string =>
    (hunk.match(new RegExp(`(?<=^|\\n)[ ${mark}][^\\n]*\\n?`, 'g')) ?? []).map((line) => line.slice(1)).join('');
  const hunks = diff.split(/^@@.*\n/m).slice(1);
  return hunks.map((hunk) => ({ path: kind.move_path ?? path, oldText: side(hunk, '-'), newText: side(hunk, '+') }));
}

export function pathsOf(changes: Change[]): string[] {
  return changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]));
}

export function commandCall(id: string, command: string): ToolCall {
  return { id, name: 'shell', kind: 'execute', input: { command } };
}

export function callOf(item: ToolItem): ToolCall {
  const { id } = item;
  switch (item.type) {
    case 'commandExecution':
      return commandCall(id, item.command);
    case 'fileChange':
      return {
        id,
        name: 'apply_patch',
        kind: 'edit',
        input: { path: pathsOf(item.changes).join(', ') },
        diffs: item.changes.flatMap(diffsOf),
      };
    case 'mcpToolCall':
      return { id, name: `${item.server}.${item.tool}`, input: item.arguments };
    case 'collabAgentToolCall':
      return { id, name: item.tool, input: item.prompt ? { prompt: item.prompt } : {} };
    case 'webSearch':
      return { id, name: 'web_search', kind: 'fetch', input: { query: item.query } };
    case 'imageView':
      return { id, name: 'view_image', kind: 'read', input: { path: item.path } };
  }
}

export function outputOf(item: ToolItem): string {
  switch (item.type) {
    case 'commandExecution':
      return item.aggregatedOutput ?? '';
    case 'mcpToolCall':
      return (
        item.error?.message ?? item.result?.content.map((part) => part.text ?? JSON.stringify(part)).join('\n') ?? ''
      );
    case 'collabAgentToolCall':
      return Object.values(item.agentsStates)
        .map(({ status, message }) => message ?? status)
        .join('\n\n');
    default:
      return '';
  }
}
