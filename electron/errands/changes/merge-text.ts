import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { inScratchFolder, type Workplace } from './workplace.ts';

/**
 * Adds what led from `base` to `theirs` to `ours`. Gives nothing for what is not text, or where lines clash.
 * With `marksClashes`, clashing lines are kept between git's markers instead.
 */
export function mergeText(
  { git, temporary }: Pick<Workplace, 'git' | 'temporary'>,
  sides: Record<'ours' | 'base' | 'theirs', Buffer>,
  { marksClashes = false } = {},
): Promise<Buffer | undefined> {
  return inScratchFolder(temporary, async (scratch) => {
    const names = ['ours', 'base', 'theirs'] as const;
    await Promise.all(names.map((name) => writeFile(join(scratch, name), sides[name])));
    // Git exits with the number of clashes, up to 127.
    const answers = marksClashes ? Array.from({ length: 128 }, (_, count) => count) : [];
    return git(['merge-file', '--stdout', '--quiet', ...names], { workTree: scratch, answers }).catch(() => undefined);
  });
}
