import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ancestry } from '../../storage/paths.ts';

export const toolInputSchema = z.record(z.string(), z.unknown()).catch({});

export function option(name: string, value: string | undefined): string[] {
  return value ? [name, value] : [];
}

/** Agents run a leading `/name` as a command of their own, with no model. */
export function asPlainPrompt(prompt: string): string {
  return /^\s*\//.test(prompt) ? `Request:\n${prompt}` : prompt;
}

/** The first of `names` that exists in or above `folder`. What lies in `home` itself is the user's own. */
export function findInOrAbove(folder: string, home: string, names: string[]): string | undefined {
  return ancestry(folder)
    .filter((path) => path !== home)
    .flatMap((path) => names.map((name) => join(path, name)))
    .find((path) => existsSync(path));
}

/** For an agent that decodes paths like URLs, to which a folder named `%2e%2e` is the one above. */
export function misreadsAsUrl(folder: string): string | undefined {
  const code = /%[\da-f]{2}/i.exec(folder)?.[0];
  return code && `would take ${code} in the folder's path for another character, and work in another folder`;
}
