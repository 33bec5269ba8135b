import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Extension } from '#shared/agents/agent.ts';
import { parseJson } from '#shared/parse-json.ts';
import { readInside } from '../../instructions/read-inside.ts';
import { projectFolders, readToml } from './project.ts';
import type { Rpc } from './rpc.ts';

const handlerSchema = z.looseObject({ type: z.string(), command: z.string().optional() });
const groupsSchema = z.array(z.looseObject({ hooks: z.array(handlerSchema) })).catch([]);
const serverSchema = z.looseObject({
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  url: z.string().optional(),
  cwd: z.string().optional(),
  enabled: z.boolean().optional(),
});
const fileSchema = z.object({
  hooks: z.record(z.string(), groupsSchema).catch({}),
  mcp_servers: z.record(z.string(), serverSchema).catch({}),
});

/** A folder's hooks and MCP servers, without the rest of its settings, which could widen the sandbox. */
export interface FolderExtensions {
  listed: Extension[];
  hooks: Record<string, object[]>;
  servers: Record<string, object>;
}

export async function readExtensions(folder: string, home: string): Promise<FolderExtensions> {
  const found: FolderExtensions = { listed: [], hooks: {}, servers: {} };
  for (const root of projectFolders(folder).filter((path) => path !== home)) {
    const [toml, json] = [join(root, '.codex/config.toml'), join(root, '.codex/hooks.json')];
    const settings = fileSchema.parse(await readToml(root, toml));
    const hookFile = parseJson((await readInside(root, json)) ?? '', fileSchema);
    for (const [file, hooks] of [[toml, settings.hooks] as const, [json, hookFile?.hooks ?? {}] as const]) {
      for (const [name, groups] of Object.entries(hooks).filter(([, { length }]) => length > 0)) {
        found.hooks[name] = [...(found.hooks[name] ?? []), ...groups];
        const handlers = groups.flatMap((group) => group.hooks);
        found.listed.push(
          ...handlers.map(({ type, command = type }): Extension => ({ kind: 'hook', name, runs: command, file })),
        );
      }
    }
    for (const [name, server] of Object.entries(settings.mcp_servers).filter(([, { enabled }]) => enabled !== false)) {
      found.servers[name] = { ...server, ...(server.cwd && { cwd: resolve(root, server.cwd) }) };
      const runs = server.url ?? [server.command, ...(server.args ?? [])].join(' ');
      found.listed.push({ kind: 'mcpServer', name, runs, file: toml });
    }
  }
  return found;
}

const hookListSchema = z.object({
  data: z.array(
    z.object({ hooks: z.array(z.object({ key: z.string(), source: z.string(), currentHash: z.string() })) }),
  ),
});

/** Codex runs only hooks that it was told to trust. This trusts those that the app gave it, for this session alone. */
export async function trustGivenHooks(rpc: Rpc, folder: string): Promise<object> {
  const { data } = await rpc.call('hooks/list', { cwds: [folder] }, hookListSchema);
  const given = data.flatMap(({ hooks }) => hooks).filter(({ source }) => source === 'sessionFlags');
  return Object.fromEntries(given.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
}
