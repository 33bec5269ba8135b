import { randomUUID } from 'node:crypto';

/** One tool call, in words that every agent has a tool for. */
export type ScriptedCall = (
  | { write: string }
  | { read: string }
  | { shell: string }
  | { tool: string; input: object }
) & {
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
  /** The events of one streamed reply. `stop` says that it ended at the output limit, or that the model refused. */
  reply(text: string, call?: Call, stop?: 'cut' | 'refusal'): object[];
  /** What the vendor sends with a 429, beside `Retry-After`. `resetsAt` is in milliseconds since 1970. */
  usageLimit?(resetsAt: number): { headers?: Record<string, string>; body: object };
}

function toolFor(dialect: Dialect, step: ScriptedCall): [name: string, input: object] {
  if ('write' in step) return dialect.write(step.write);
  if ('read' in step) return dialect.read(step.read);
  return 'shell' in step ? dialect.shell(step.shell) : [step.tool, step.input];
}

export function callFor(dialect: Dialect, step: ScriptedCall): Call {
  const [name, input] = toolFor(dialect, step);
  return { id: `call_${randomUUID().replaceAll('-', '')}`, name, input, inputTokens: step.inputTokens };
}
