import { join } from 'node:path';
import { z } from 'zod';
import type { Extension } from '#shared/agents/agent.ts';
import { parseJson } from '#shared/parse-json.ts';
import { readInside } from '../../instructions/read-inside.ts';
import type { Installation } from '../driver.ts';
import { readFolderSettings, readOwnFile } from './settings.ts';

const serversSchema = z.record(z.string(), z.looseObject({})).catch({});
const serverFileSchema = z.object({ mcpServers: serversSchema, disabledMcpServers: z.array(z.string()).catch([]) });
const userFileSchema = z.object({ mcpServers: serversSchema, projects: z.record(z.string(), z.unknown()).catch({}) });

interface Server {
  name: string;
  file: string;
  config: Record<string, unknown>;
}

/** The user's MCP servers and the folder's. Of two with one name, Claude Code uses the one that is read later here. */
export async function readServers(folder: string, { env, home }: Installation): Promise<Server[]> {
  const [userFile, folderFile] = [join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), join(folder, '.mcp.json')];
  const user = parseJson(await readOwnFile(userFile), userFileSchema);
  const shared = parseJson((await readInside(folder, folderFile)) ?? '', serverFileSchema);
  const local = serverFileSchema.safeParse(user?.projects[folder] ?? user?.projects[folder.replaceAll('\\', '/')]).data;
  const servers = new Map<string, Server>();
  for (const [file, source] of [
    [userFile, user],
    [folderFile, shared],
    [userFile, local],
  ] as const) {
    for (const [name, config] of Object.entries(source?.mcpServers ?? {})) servers.set(name, { name, file, config });
  }
  return [...servers.values()].filter(({ name }) => !local?.disabledMcpServers.includes(name));
}

function whatRuns({ command, args, url, prompt, headersHelper }: Record<string, unknown>): string {
  return [command, args, url, prompt, headersHelper].flat().filter(Boolean).join(' ');
}

export async function listExtensions(folder: string, installation: Installation): Promise<Extension[]> {
  const hooks = (await readFolderSettings(folder, installation)).flatMap(({ file, settings }) =>
    Object.entries(settings.hooks).flatMap(([event, groups]) =>
      groups.flatMap(({ matcher, hooks }) =>
        hooks.map((hook): Extension => {
          return { kind: 'hook', name: matcher ? `${event} (${matcher})` : event, runs: whatRuns(hook), file };
        }),
      ),
    ),
  );
  const servers = (await readServers(folder, installation)).map(
    ({ name, file, config }): Extension => ({ kind: 'mcpServer', name, runs: whatRuns(config), file }),
  );
  return [...hooks, ...servers];
}
