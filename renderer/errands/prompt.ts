import { failure, type Result, success } from '#shared/result.ts';
import { MAX_PROMPT_CHARACTERS } from '#shared/worklyn/errand.ts';

/** A prompt that is too long is refused whole: a `maxLength` would cut a pasted one without a word. */
export function checkPrompt(typed: string): Result<string> {
  const prompt = typed.trim();
  if (!prompt) return failure('invalid', 'Write what the agent should do.');
  if (prompt.length <= MAX_PROMPT_CHARACTERS) return success(prompt);
  const [length, limit] = [prompt.length, MAX_PROMPT_CHARACTERS].map((count) => count.toLocaleString());
  return failure('invalid', `The prompt has ${length} characters, and the limit is ${limit}.`);
}
