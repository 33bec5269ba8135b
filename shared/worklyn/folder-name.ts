import { type Failure, failure, type Result, success } from '../result.ts';

const MAX_NAME_CHARACTERS = 255;

/** Gives the trimmed name, when it is the one plain name that the contract allows for a new folder. */
export function parseFolderName(typed: string): Result<string, Failure<'invalid'>> {
  const name = typed.trim();
  if (name === '') return failure('invalid', 'A folder needs a name.');
  if (name.startsWith('.')) return failure('invalid', 'A folder name cannot start with a dot.');
  if (/[/\\:*?"<>|\p{Cc}]/u.test(name)) {
    return failure('invalid', 'A folder name cannot hold / \\ : * ? " < > | or control characters.');
  }
  if ([...name].length > MAX_NAME_CHARACTERS) {
    return failure('invalid', `A folder name can have at most ${MAX_NAME_CHARACTERS} characters.`);
  }
  return success(name);
}
