import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { noop, range } from 'es-toolkit';
import { isWithin, realPathOf } from '../../../storage/paths.ts';
import type { Instructions } from './instructions.ts';
import type { Request } from './protocol.ts';

/** Of a longer text from one hook, the model is shown only the start and where to read the rest. */
const PART_CHARACTERS = 9500;
const PARTS = 5;
const MAX_COMMAND_WORDS = 100;

export const AFTER_CALLS = [{ hookCallbackIds: range(PARTS).map(String), matcher: 'Read|Edit|Write|Bash' }];

type Hook = Request<'hook_callback'>;

async function filesOf({ tool_input: { file_path, command = '' }, cwd }: Hook['input']): Promise<string[]> {
  if (typeof file_path === 'string') return [await realPathOf(file_path)];
  const words = [...String(command).matchAll(/"([^"]+)"|'([^']+)'|[^\s"';&|<>()]+/g)].slice(0, MAX_COMMAND_WORDS);
  const paths = words.map(([word, double, single]) => resolve(cwd, double ?? single ?? word));
  const inside = paths.filter((path) => isWithin(path, cwd));
  const facts = await Promise.all(inside.map((path) => stat(path).catch(noop)));
  return inside.filter((_, index) => facts[index]?.isFile());
}

/** Answers the hooks after a call with the instructions for the files that it touched, as Claude Code would itself. */
export function followFiles(instructions: Instructions): (hook: Hook) => Promise<object> {
  const calls = new Map<string | undefined, { text: Promise<string>; partsLeft: number }>();

  async function textFor(input: Hook['input']): Promise<string> {
    const texts: string[] = [];
    for (const path of await filesOf(input)) texts.push(await instructions.forFile(path, input.agent_id ?? ''));
    return texts.filter(Boolean).join('\n\n');
  }

  return async ({ callback_id, input }) => {
    const call = calls.get(input.tool_use_id) ?? { text: textFor(input), partsLeft: PARTS };
    if (--call.partsLeft > 0) calls.set(input.tool_use_id, call);
    else calls.delete(input.tool_use_id);
    const [part, text] = [Number(callback_id), await call.text];
    const end = part + 1 < PARTS ? (part + 1) * PART_CHARACTERS : undefined;
    const piece = text.slice(part * PART_CHARACTERS, end).toWellFormed();
    // The parts arrive in any order.
    const additionalContext = text.length > PART_CHARACTERS ? `Instructions, part ${part + 1}:\n${piece}` : piece;
    return piece ? { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext } } : {};
  };
}
