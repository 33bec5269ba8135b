import { join, parse } from 'node:path';
import { attempt, uniq } from 'es-toolkit';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import type { Extension } from '#shared/agents/agent.ts';
import { readDefinitions } from '../../../instructions/definitions.ts';
import type { Installation, LaunchRequest } from '../../driver.ts';
import { readSettings } from '../settings-file.ts';
import { type SlashCommand, skillCommand, skillName, templateCommand } from '../slash-commands.ts';

const text = z.string().optional().catch(undefined);
const serverSchema = z.object({ command: text, args: z.array(z.string()).catch([]), url: text, httpUrl: text });
const hookGroupsSchema = z.array(
  z.object({ hooks: z.array(z.object({ command: text })).catch([]) }).catch({ hooks: [] }),
);
const settingsSchema = z.object({
  context: z.object({ fileName: z.union([z.string(), z.array(z.string())]) }).catch({ fileName: [] }),
  hooks: z.record(z.string(), hookGroupsSchema.catch([])).catch({}),
  mcpServers: z.record(z.string(), serverSchema.catch({ args: [] })).catch({}),
  mcp: z.object({ serverCommand: text }).catch({}),
  tools: z.object({ discoveryCommand: text, callCommand: text }).catch({}),
});

export function ownFolder({ env, home }: Installation): string {
  return join(env.GEMINI_CLI_HOME ?? home, '.gemini');
}

async function settingsIn(root: string, directory: string): Promise<z.infer<typeof settingsSchema>> {
  return settingsSchema.parse(await readSettings(root, join(directory, 'settings.json')));
}

/** The names of its instruction files, which the user may have chosen. */
export async function instructionNames({ installation, folder, runsExtensions }: LaunchRequest): Promise<string[]> {
  const directories = [ownFolder(installation), ...(runsExtensions ? [join(folder, '.gemini')] : [])];
  const settings = await Promise.all(directories.map((directory) => settingsIn(parse(directory).root, directory)));
  return uniq(['GEMINI.md', ...settings.flatMap(({ context }) => context.fileName)]);
}

export async function listExtensions(folder: string): Promise<Extension[]> {
  const file = join(folder, '.gemini', 'settings.json');
  const { hooks, mcpServers, mcp, tools } = await settingsIn(parse(folder).root, join(folder, '.gemini'));
  const found: [Extension['kind'], string, string | undefined][] = [];
  for (const [event, groups] of Object.entries(hooks)) {
    for (const { command } of groups.flatMap((group) => group.hooks)) found.push(['hook', event, command]);
  }
  for (const [name, { command, args, url, httpUrl }] of Object.entries(mcpServers)) {
    found.push(['mcpServer', name, command ? [command, ...args].join(' ') : (httpUrl ?? url)]);
  }
  for (const [name, command] of Object.entries({ ...mcp, ...tools })) found.push(['plugin', name, command]);
  return found.flatMap(([kind, name, runs]) => (runs ? [{ kind, name, runs, file }] : []));
}

export function skillFolders(base: string): string[] {
  return [join(base, '.agents', 'skills'), join(base, '.gemini', 'skills')];
}

async function commandsUnder(base: string, root: string): Promise<SlashCommand[]> {
  const files = await readDefinitions(root, join(base, '.gemini', 'commands'), /\.toml$/);
  const skills = await Promise.all(skillFolders(base).map((path) => readDefinitions(root, path, /^[^/]+\/SKILL\.md$/)));
  return [
    ...files.flatMap(({ name, body }) => {
      const { prompt, description } = attempt(() => parseToml(body))[1] ?? {};
      const command = name.replace(/\.toml$/, '').replaceAll('/', ':');
      return typeof prompt === 'string' ? [templateCommand(command, description, prompt, /\{\{args\}\}/g)] : [];
    }),
    ...skills
      .flat()
      .map(({ path, attributes }) => skillCommand(skillName(path, attributes), `${attributes.description ?? ''}`)),
  ];
}

/** The folder's commands and skills, then the user's. Over ACP it offers neither. */
export async function readCommands({ folder, installation: { env, home } }: LaunchRequest): Promise<SlashCommand[]> {
  const own = env.GEMINI_CLI_HOME ?? home;
  return (await Promise.all([commandsUnder(folder, folder), commandsUnder(own, parse(own).root)])).flat();
}
