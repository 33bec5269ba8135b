import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ancestry, isWithin } from '../../../storage/paths.ts';
import { ENV_FILE } from '../../confinement/credentials.ts';
import { entriesOf } from '../../confinement/files.ts';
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
  return (await Promise.all(files))
    .filter((file) => file !== undefined)
    .filter(({ realPath }) => !ENV_FILE.test(basename(realPath)));
}

/** An instruction file in one of `directories` that is a link to somewhere else than the folder or its own directory. */
export async function findLinkOut(folder: string, directories: string[], names: string[]): Promise<string | undefined> {
  for (const directory of directories) {
    for (const name of names) {
      const path = join(directory, name);
      const real = existsSync(path)
        ? await realPathInside(isWithin(directory, folder) ? folder : directory, path)
        : path;
      if (!real || ENV_FILE.test(basename(real)) || (real !== path && !isWithin(real, folder) && !real.endsWith('.md')))
        return path;
    }
  }
  return undefined;
}

/** With a file, these agents also load the instruction files in these directories. */
export function directoriesAbove(path: string, folder: string): string[] {
  return ancestry(path).filter((directory) => directory !== folder && isWithin(directory, folder));
}

export function objectionTo(file: string | undefined): string | undefined {
  return file && `${file} would be read along with it, and leads out of this folder or to secrets.`;
}

/** These agents load a folder's skills by themselves, and follow a link wherever it leads. */
export async function objectToLinkedSkill(folder: string): Promise<string | undefined> {
  const skills = ['.agents', '.claude', '.gemini', '.opencode']
    .flatMap((name) => ['skill', 'skills'].map((kind) => join(folder, name, kind)))
    .flatMap(entriesOf)
    .map(({ parentPath, name }) => join(parentPath, name, 'SKILL.md'));
  for (const skill of skills.filter((path) => existsSync(path))) {
    if (!(await realPathInside(folder, skill))) return `would follow the link to ${skill} out of the folder`;
  }
  return undefined;
}
