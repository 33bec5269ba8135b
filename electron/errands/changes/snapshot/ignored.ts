import { writeFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { readSmallFile } from '../../../agents/confinement/files.ts';
import type { Repository } from '../../../agents/confinement/repository.ts';
import { fieldsOf, type Git } from '../git.ts';

/** A plain folder has no list of its own, and these can be installed or built again. */
const ALWAYS_IGNORED = ['node_modules/', '.venv/', '__pycache__/'];
const TIMEOUT_MS = 30_000;

/** The folder whose ignore rules hold: the top of a repository, or the errand's folder. */
export type Root = Pick<Repository, 'top'> & Partial<Repository>;

/** Gives those of `paths`, which start at `folder`, that git would ignore if they were untracked. */
export async function findIgnored(
  paths: string[],
  { top, common }: Root,
  { git, folder, cache, usersIgnore }: { git: Git; folder: string; cache: string; usersIgnore: string },
): Promise<Set<string>> {
  const rules = join(cache, 'ignore');
  const lists = [usersIgnore, ...(common ? [join(common, 'info', 'exclude')] : [])].map(readSmallFile);
  await writeFile(rules, [...ALWAYS_IGNORED, ...lists].join('\n'));
  // The leading dot keeps a name that starts with a colon from being read as a pattern.
  const asked = new Map(paths.map((path) => [`./${relative(top, join(folder, path)).replaceAll(sep, '/')}`, path]));
  const output = await git(['check-ignore', '--no-index', '--stdin', '-z'], {
    workTree: top,
    settings: { 'core.excludesFile': rules },
    input: `${[...asked.keys()].join('\0')}\0`,
    answers: [1],
    timeoutMs: TIMEOUT_MS,
  });
  return new Set(fieldsOf(output).flatMap((path) => asked.get(path) ?? []));
}
