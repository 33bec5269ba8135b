import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestry, isWithin } from '../../../storage/paths.ts';
import { type InstructionFile, readInstructionFile } from '../../instructions/instruction-files.ts';
import { realPathInside } from '../../instructions/read-inside.ts';

/** Where these agents look for instructions as they start: from `folder` up to the top of its repository. */
export function projectDirectories(folder: string): string[] {
  const above = ancestry(folder);
  return above.slice(
    0,
    Math.max(
      0,
      above.findIndex((path) => existsSync(join(path, '.git'))),
    ) + 1,
  );
}

/** The files called `name` that the agent would start with, nearest first, without those that lead outside. */
export async function readProjectInstructions(folder: string, name: string): Promise<InstructionFile[]> {
  const files = projectDirectories(folder).map((directory) => readInstructionFile(folder, directory, name));
  return (await Promise.all(files)).filter((file) => file !== undefined);
}

/** An instruction file in one of `directories` that is a link to somewhere else than the folder or its own directory. */
export async function findLinkOut(folder: string, directories: string[], names: string[]): Promise<string | undefined> {
  for (const directory of directories) {
    for (const name of names) {
      const path = join(directory, name);
      const real = existsSync(path)
        ? await realPathInside(isWithin(directory, folder) ? folder : directory, path)
        : path;
      if (!real || (real !== path && !isWithin(real, folder) && !real.endsWith('.md'))) return path;
    }
  }
  return undefined;
}

/** With a file, these agents also load the instruction files between it and the folder, and follow their links. */
export async function objectToInstructionsOf(
  path: string,
  folder: string,
  names: string[],
): Promise<string | undefined> {
  const below = ancestry(path).filter((directory) => directory !== folder && isWithin(directory, folder));
  const link = await findLinkOut(folder, below, names);
  return link && `${link} is a link out of this folder, and would be read along with it.`;
}
