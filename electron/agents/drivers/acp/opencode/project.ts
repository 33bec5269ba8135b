import { existsSync, readdirSync } from 'node:fs';
import { glob } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { attempt } from 'es-toolkit';
import { z } from 'zod';
import type { Extension } from '#shared/agents/agent.ts';
import { ancestry } from '../../../../storage/paths.ts';
import { ENV_FILE } from '../../../confinement/credentials.ts';
import { type Definition, readDefinitions } from '../../../instructions/definitions.ts';
import { listInside, readInside, realPathInside } from '../../../instructions/read-inside.ts';
import { findInOrAbove } from '../../common.ts';
import { readProjectInstructions } from '../instruction-links.ts';
import { readSettings } from '../settings-file.ts';
import type { Definitions } from './plugin.ts';

// OpenCode is told to ignore the folder's own configuration. This reads the parts that it is then given.

export const INSTRUCTION_NAMES = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'];
const CONFIG_NAMES = ['opencode.json', 'opencode.jsonc'];
const ONLY_TEXT = /^((skill|command|agent)s?|\.gitignore)$/;

const serverSchema = z.looseObject({ command: z.array(z.string()).optional(), url: z.string().optional() });
const configSchema = z.object({
  mcp: z.record(z.string(), serverSchema).catch({}),
  plugin: z.array(z.union([z.string(), z.tuple([z.string(), z.unknown()]).transform(([name]) => name)])).catch([]),
  instructions: z.array(z.string()).catch([]),
});

/** What may hold plugins, which it loads whatever it is told. What lies in `home` itself is the user's own. */
export function findPluginSource(folder: string, home: string): string | undefined {
  const directories = ancestry(folder)
    .filter((path) => path !== home)
    .map((path) => join(path, '.opencode'));
  const holdsCode = (path: string) =>
    existsSync(path) && !attempt(() => readdirSync(path))[1]?.every((name) => ONLY_TEXT.test(name));
  return directories.find(holdsCode) ?? findInOrAbove(folder, home, CONFIG_NAMES);
}

function readConfigs(folder: string): Promise<({ file: string } & z.infer<typeof configSchema>)[]> {
  const files = CONFIG_NAMES.flatMap((name) => [join(folder, name), join(folder, '.opencode', name)]);
  return Promise.all(files.map(async (file) => ({ file, ...configSchema.parse(await readSettings(folder, file)) })));
}

/** It has a singular and a plural name for each of its directories. */
function directoriesFor(folder: string, kind: string): string[] {
  return [kind, `${kind}s`].map((name) => join(folder, '.opencode', name));
}

export async function listExtensions(folder: string): Promise<Extension[]> {
  const extensions: Extension[] = [];
  for (const { file, mcp, plugin } of await readConfigs(folder)) {
    for (const [name, { command, url = '' }] of Object.entries(mcp)) {
      extensions.push({ kind: 'mcpServer', name, runs: command?.join(' ') ?? url, file });
    }
    for (const name of plugin) {
      const runs = name.startsWith('.') ? pathToFileURL(resolve(dirname(file), name)).href : name;
      extensions.push({ kind: 'plugin', name, runs, file });
    }
  }
  for (const directory of directoriesFor(folder, 'plugin')) {
    for (const name of (await listInside(folder, directory)).filter((found) => /^[^/]+\.[jt]s$/.test(found))) {
      const file = join(directory, name);
      extensions.push({ kind: 'plugin', name, runs: pathToFileURL(file).href, file });
    }
  }
  return extensions;
}

export async function extensionConfig(folder: string): Promise<{ mcp: object; plugin: string[] }> {
  const [configs, extensions] = await Promise.all([readConfigs(folder), listExtensions(folder)]);
  return {
    mcp: Object.assign({}, ...configs.map(({ mcp }) => mcp)),
    plugin: extensions.filter(({ kind }) => kind === 'plugin').map(({ runs }) => runs),
  };
}

/** The first of its names that the project has, and the files that the folder's configuration adds. */
export async function readInstructions(folder: string): Promise<{ path: string; text: string }[]> {
  const byName = await Promise.all(INSTRUCTION_NAMES.map((name) => readProjectInstructions(folder, name)));
  const files: { path: string; text: string }[] = byName.find((found) => found.length > 0) ?? [];
  const patterns = (await readConfigs(folder)).flatMap(({ instructions }) => instructions);
  for await (const name of glob(
    patterns.filter((pattern) => !/^[/~]|\.\.|:/.test(pattern)),
    { cwd: folder },
  )) {
    const path = join(folder, name);
    const text = !ENV_FILE.test(name) && (await readInside(folder, path));
    if (text) files.push({ path, text });
  }
  return files;
}

/** Its skills, commands and subagents. None brings rules of its own. */
export async function readOwnDefinitions(folder: string): Promise<Definitions> {
  async function read(kind: string, entryOf: (definition: Definition) => object): Promise<object> {
    const found = await Promise.all(directoriesFor(folder, kind).map((path) => readDefinitions(folder, path)));
    return Object.fromEntries(found.flat().map((definition) => [definition.name.slice(0, -3), entryOf(definition)]));
  }
  const described = ({ attributes }: Definition) => ({ description: String(attributes.description ?? '') });
  const skills = await Promise.all(directoriesFor(folder, 'skill').map((path) => realPathInside(folder, path)));
  return {
    skills: { paths: skills.filter((path) => path !== undefined) },
    command: await read('command', (command) => ({ ...described(command), template: command.body })),
    agent: await read('agent', (agent) => ({ ...described(agent), prompt: agent.body, mode: 'subagent' })),
  };
}
