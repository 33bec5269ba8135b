import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { AccessLevel } from '#shared/agents/agent.ts';
import type { ToolCall } from '#shared/conversation/events.ts';
import { parseJson } from '#shared/parse-json.ts';
import { type Adapter, ancestry, option, type Progress, tokensSchema, toolInputSchema } from './adapter.ts';

const step = { id: z.string(), status: z.string().catch('') };
const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('reasoning'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), ...step, command: z.string(), aggregated_output: z.string() }),
  z.object({ type: z.literal('file_change'), ...step, changes: z.array(z.object({ path: z.string() })) }),
  z.object({ type: z.literal('mcp_tool_call'), ...step, tool: z.string(), arguments: toolInputSchema }),
  z.object({ type: z.literal('web_search'), ...step, query: z.string() }),
]);
type Item = z.infer<typeof itemSchema>;

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('item.started'), item: itemSchema }),
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({ type: z.literal('turn.completed'), usage: tokensSchema }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

function callOf(item: Extract<Item, { id: string }>): Omit<ToolCall, 'id'> {
  switch (item.type) {
    case 'command_execution':
      return { name: 'shell', input: { command: item.command } };
    case 'file_change':
      return { name: 'apply_patch', input: { path: item.changes.map(({ path }) => path).join(', ') } };
    case 'mcp_tool_call':
      return { name: item.tool, input: item.arguments };
    case 'web_search':
      return { name: item.type, input: { query: item.query } };
  }
}

function readItem(item: Item, isComplete: boolean, progress: Progress): void {
  if (!('id' in item)) {
    if (isComplete) (item.type === 'reasoning' ? progress.think : progress.say)(item.text);
    return;
  }
  if (!isComplete) {
    progress.toolCall({ id: item.id, ...callOf(item) });
    return;
  }
  const output = 'aggregated_output' in item ? item.aggregated_output : '';
  progress.toolResult(item.id, output, item.status !== 'completed');
  if (item.status === 'declined') progress.deny(item.id);
}

/** A rejected patch, and most commands that the sandbox stops, appear in no event but only in the log. */
function readLog(line: string, progress: Progress): void {
  const patch = /codex_core::tools::router: error=patch rejected: ([^;]{1,200})/.exec(line)?.[1];
  if (patch) progress.noteDenial({ tool: 'apply_patch', detail: patch });
  const reason = /recorded sandbox violation: .{0,200}reason=(\w+)/.exec(line)?.[1];
  if (reason)
    progress.noteDenial({ tool: 'shell', detail: `the sandbox stopped a command (${reason.replaceAll('_', ' ')})` });
}

function read(text: string, progress: Progress): void {
  const line = parseJson(text, lineSchema);
  switch (line?.type) {
    case 'thread.started':
      progress.session(line.thread_id);
      break;
    case 'item.started':
    case 'item.completed':
      readItem(line.item, line.type === 'item.completed', progress);
      break;
    case 'turn.completed':
      progress.countTokens(line.usage);
      progress.succeed();
      break;
    case 'turn.failed':
      progress.fail(line.error.message);
      break;
  }
}

/** Only a permission profile can hide a folder, and a writable one inside that stays usable. `--sandbox` would turn it off. */
function sandboxSettings(access: AccessLevel, profile: string): string[] {
  const isReadOnly = access === 'readOnly';
  const hasNetwork = access === 'network';
  const paths = `${JSON.stringify(profile)}="deny",":slash_tmp"="read",":tmpdir"="read"`;
  const base = isReadOnly ? ':read-only' : ':workspace';
  return [
    'default_permissions="companion"',
    `permissions.companion={extends="${base}",filesystem={${paths}},network={enabled=${hasNetwork}}}`,
    // A version that prefers the older settings would otherwise take the user's own, which may be no sandbox at all.
    `sandbox_mode="${isReadOnly ? 'read-only' : 'workspace-write'}"`,
    `sandbox_workspace_write={network_access=${hasNetwork},writable_roots=[],exclude_slash_tmp=true,exclude_tmpdir_env_var=true}`,
  ];
}

export const codex: Adapter = {
  id: 'codex',
  label: 'Codex',
  install: 'npm install -g @openai/codex',
  signIn: 'codex login',
  needsSignInCheck: true,

  /** `codex login status` knows nothing of a key in the environment, nor of a provider of the user's own. */
  async isSignedIn(probe, { env, home }) {
    const config = await readFile(join(env.CODEX_HOME ?? join(home, '.codex'), 'config.toml'), 'utf8').catch(() => '');
    const hasOwnProvider = /^\s*model_provider\s*=\s*["'](?!openai["'])/m.test(config.split(/^\s*\[/m)[0] ?? '');
    return hasOwnProvider || Boolean(env.CODEX_API_KEY) || (await probe(['login', 'status'])).ok;
  },

  launch({ folder, prompt, access, model, resume }, { profile }) {
    const untrusted = ancestry(folder).map((path) => `${JSON.stringify(path)}={trust_level="untrusted"}`);
    const settings = [
      'approval_policy="never"',
      // Leaves out the hooks and MCP servers in `.codex`, even where the user has told Codex to trust them.
      `projects={${untrusted.join(',')}}`,
      ...sandboxSettings(access, profile),
      ...(access === 'network' ? [] : ['web_search="disabled"']),
    ];
    return {
      args: [
        ...['exec', '--json', '--skip-git-repo-check', '--ignore-rules'],
        ...settings.flatMap((setting) => ['--config', setting]),
        ...option('--model', model),
        ...option('resume', resume),
        '-',
      ],
      env: { RUST_LOG: 'error,codex_sandboxing::violation=warn' },
      input: prompt,
      read,
      readLog,
    };
  },
};
