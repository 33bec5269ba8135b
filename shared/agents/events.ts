export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

/** An action that the agent tried and was not allowed. */
export interface Denial {
  tool: string;
  /** The command or path, on one short line. May be empty. */
  detail: string;
}

/** What an agent does, as it happens. Pieces of `text` and of `reasoning` are appended as they are. */
export type AgentEvent =
  | { type: 'session'; sessionId: string }
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | ({ type: 'toolCall' } & ToolCall)
  | { type: 'toolResult'; id: string; output: string; isError: boolean }
  | ({ type: 'denial' } & Denial);

const DETAIL_KEYS = ['command', 'file_path', 'filePath', 'path', 'dir_path', 'url', 'pattern', 'query'];
const MAX_DETAIL_CHARACTERS = 200;

/** What a call acts on, on one short line. */
export function detailOf(input: ToolCall['input']): string {
  const detail = DETAIL_KEYS.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  const line = detail.slice(0, MAX_DETAIL_CHARACTERS).replace(/\s+/g, ' ').trim();
  return detail.length > MAX_DETAIL_CHARACTERS ? `${line}…` : line;
}
