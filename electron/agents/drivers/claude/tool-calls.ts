import { z } from 'zod';
import type { FileDiff, PlanEntry, ToolCall } from '#shared/conversation/events.ts';

const KINDS: Record<string, ToolCall['kind']> = {
  ...{ Read: 'read', Glob: 'search', Grep: 'search', Write: 'edit', Edit: 'edit', NotebookEdit: 'edit' },
  ...{ Bash: 'execute', PowerShell: 'execute', WebFetch: 'fetch', WebSearch: 'fetch' },
};

const statusSchema = z.enum(['pending', 'in_progress', 'completed']);
const todosSchema = z.array(z.object({ content: z.string(), status: statusSchema }));

/** `original` is what the file held before a `Write`, which is known only afterwards. */
export function diffsOf({ name, input }: ToolCall, original?: string): FileDiff[] | undefined {
  const path = String(input.file_path);
  if (name === 'Write') return [{ path, oldText: original, newText: String(input.content) }];
  if (name === 'Edit') return [{ path, oldText: String(input.old_string), newText: String(input.new_string) }];
  return undefined;
}

export function describeCall(id: string, name: string, input: ToolCall['input']): ToolCall {
  const call = { id, name, input };
  return { ...call, kind: KINDS[name], diffs: diffsOf(call) };
}

/** Follows the calls that keep its task list. Each gives the whole plan if it changed it. */
export function trackPlan(): (call: ToolCall, createdId?: string) => PlanEntry[] | undefined {
  const tasks = new Map<string, PlanEntry>();
  return ({ name, input }, createdId) => {
    if (name === 'TodoWrite') return todosSchema.safeParse(input.todos).data;
    if (name !== 'TaskCreate' && name !== 'TaskUpdate') return undefined;
    const id = createdId ?? String(input.taskId);
    const known = tasks.get(id);
    const content = String(input.subject ?? known?.content ?? `Task ${id}`);
    if (input.status === 'deleted') tasks.delete(id);
    else tasks.set(id, { content, status: statusSchema.safeParse(input.status).data ?? known?.status ?? 'pending' });
    return [...tasks.values()];
  };
}
