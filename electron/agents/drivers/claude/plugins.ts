import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { pick, takeWhile } from 'es-toolkit';
import { ancestry } from '../../../storage/paths.ts';
import { type Definition, parseFrontMatter, readDefinitions } from '../../instructions/definitions.ts';
import { readInside, realPathInside } from '../../instructions/read-inside.ts';
import type { Installation } from '../driver.ts';
import { configFolder } from './settings.ts';

// Claude Code loads skills, commands and subagents only together with the settings beside them. So the app copies
// their text into two plugins, `user` and `project`, without what would act beyond the folder's level.

export const PLUGIN_NAMES = ['user', 'project'] as const;

/** Not `hooks`, `allowed-tools`, `mcpServers`, `permissionMode`, `isolation`, `memory` or whatever is added later. */
const HARMLESS_ATTRIBUTES = [
  ...['name', 'description', 'when_to_use', 'argument-hint', 'arguments', 'disable-model-invocation', 'user-invocable'],
  ...['model', 'effort', 'context', 'agent', 'tools', 'disallowedTools', 'disallowed-tools', 'maxTurns', 'color'],
];

interface Source {
  /** No link may lead out of this. */
  root: string;
  directory: string;
}

/** Claude Code attaches the file behind an `@path` without asking anyone. A `$name` before it may become nothing. */
function escapeMentions(text: string): string {
  return text.replace(/(?<![\w\\])@|@(?<=\$\w+@)/g, '\\@');
}

/** A command that Claude Code would run unasked becomes one that the model runs, like any other. */
function defused(body: string): string {
  const asked = body
    .replace(/```!\s*\n/g, 'Run this first, and use its output:\n```\n')
    .replace(/(?<=^|\s)!(`[^`]+`)/g, '(run $1 first, and use its output)');
  return escapeMentions(asked);
}

/** An argument with any other name could stand before an `@` unnoticed. */
function isKept([key, value]: [string, unknown]): boolean {
  if (key !== 'arguments') return value !== undefined;
  return (Array.isArray(value) ? value : String(value).split(/\s+/)).every((name) => /^\w+$/.test(String(name)));
}

async function readSkills({ root, directory }: Source): Promise<Definition[]> {
  const names = await readdir(join(directory, 'skills')).catch(() => []);
  const skills = names.map(async (name) => {
    const path = await realPathInside(root, join(directory, 'skills', name));
    const text = path && (await readInside(root, join(path, 'SKILL.md')));
    if (!path || !text) return [];
    const { attributes, body } = await parseFrontMatter(text);
    const where = `This skill's own files are not in the base directory above, but in ${path}`;
    const description = body.match(/[^\s#].*/)?.[0];
    const located = `${where}\n\n${body.replace(/\$\{CLAUDE_SKILL_DIR}/g, () => path)}`;
    return [{ name: join(name, 'SKILL.md'), path, attributes: { description, ...attributes }, body: located }];
  });
  return (await Promise.all(skills)).flat();
}

/** Gives the folders of the skills, or `undefined` if there was nothing to write. A later source replaces an earlier one. */
async function writePlugin(plugin: string, name: string, sources: Source[]): Promise<string[] | undefined> {
  const files = new Map<string, string>();
  const skillFolders: string[] = [];
  for (const source of sources) {
    const [skills, commands, agents] = await Promise.all([
      readSkills(source),
      readDefinitions(source.root, join(source.directory, 'commands')),
      readDefinitions(source.root, join(source.directory, 'agents')),
    ]);
    skillFolders.push(...skills.map(({ path }) => path));
    for (const [kind, definitions] of Object.entries({ skills, commands, agents })) {
      for (const { name, attributes, body } of definitions) {
        const kept = Object.entries(pick(attributes, HARMLESS_ATTRIBUTES)).filter(isKept);
        // Claude Code ends the heading at the first three dashes, even inside a value.
        const heading = kept.map(([key, value]) => `${key}: ${JSON.stringify(value).replaceAll('---', '—')}\n`);
        files.set(join(kind, name), `---\n${heading.join('')}---\n${defused(body)}`);
      }
    }
  }
  if (files.size === 0) return undefined;
  files.set('.claude-plugin/plugin.json', JSON.stringify({ name }));
  await Promise.all(
    [...files].map(async ([path, text]) => {
      await mkdir(dirname(join(plugin, path)), { recursive: true });
      await writeFile(join(plugin, path), text);
    }),
  );
  return skillFolders;
}

/** The folder, and those above it up to the top of its repository, outermost first. */
function projectDirectories(folder: string, home: string): string[] {
  const below = takeWhile(ancestry(folder), (directory) => directory !== home);
  const top = below.findIndex((directory) => existsSync(join(directory, '.git')));
  return below.slice(0, top < 0 ? undefined : top + 1).reverse();
}

/** `readable` has the folders that hold the skills' own files. */
export async function writePlugins(
  into: string,
  folder: string,
  installation: Installation,
): Promise<{ plugins: string[]; readable: string[] }> {
  const config = configFolder(installation);
  const sources = {
    user: [{ root: parse(config).root, directory: config }],
    project: projectDirectories(folder, installation.home).map((path) => {
      const directory = join(path, '.claude');
      return { root: path === folder ? folder : directory, directory };
    }),
  };
  const written = await Promise.all(PLUGIN_NAMES.map((name) => writePlugin(join(into, name), name, sources[name])));
  const installed = await realpath(join(config, 'plugins', 'cache')).catch(() => []);
  return {
    plugins: PLUGIN_NAMES.filter((_, index) => written[index]).map((name) => join(into, name)),
    readable: [...written.flatMap((folders) => folders ?? []), installed].flat(),
  };
}
