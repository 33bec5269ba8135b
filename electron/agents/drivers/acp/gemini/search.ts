import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from '../shell.ts';

const WITHOUT_ENV_FILES = `grep -aviE '^[^:]*\\.env(\\.[^:/]*)?:'`;
/** How its search begins the arguments of each program. */
const SEARCHES = { grep: '-r -n -H', git: 'grep --untracked -n' };

/**
 * Its search would show the lines of `.env` files, so `directory` gets programs that leave those out.
 * It distrusts an `rg` from there, and turns to the other two.
 */
export async function writeSearchFilters(directory: string, path: string): Promise<void> {
  const bodies = Object.entries(SEARCHES).map(([name, start]) => [
    name,
    `if [ "$1 $2 $3" = '${start}' ]; then ${name} "$@" | ${WITHOUT_ENV_FILES}; else exec ${name} "$@"; fi`,
  ]);
  await Promise.all(
    [...bodies, ['rg', 'exec rg "$@"']].map(([name = '', body]) =>
      writeFile(join(directory, name), `#!/bin/sh\nPATH=${quote(path)}\n${body}\n`, { mode: 0o700 }),
    ),
  );
}
