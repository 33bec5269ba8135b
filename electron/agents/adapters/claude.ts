import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import type { Turn } from '../turn.ts';
import { type Adapter, option } from './adapter.ts';
import { createClaudeReader } from './claude-output.ts';

export const CLAUDE_TOOLS = {
  read: ['Read', 'Glob', 'Grep'],
  edit: ['Write', 'Edit', 'NotebookEdit'],
  shell: ['Bash'],
  web: ['WebFetch', 'WebSearch'],
  question: ['AskUserQuestion'],
};
const { read, edit, shell, web, question } = CLAUDE_TOOLS;

/** An `ask` rule outranks the user's own `allow` rules; with nobody to ask, the call is denied and reported. */
function settingsFor({ access, approve }: Turn): object {
  const asksForAll = access === 'readOnly' || approve !== undefined;
  const hasNetwork = access === 'network';
  return {
    permissions: {
      ask: asksForAll ? [...edit, ...shell, ...web] : hasNetwork ? [] : web,
      allow: hasNetwork ? [...shell, ...web] : [],
    },
    // Where the system has no sandbox, a command needs permission like any other call.
    sandbox: {
      enabled: access !== 'readOnly',
      autoAllowBashIfSandboxed: !asksForAll,
      allowUnsandboxedCommands: false,
      network: { allowedDomains: hasNetwork ? ['*'] : [] },
    },
  };
}

/** Claude Code sends the file behind an `@path` unasked. The variable below stops that, but is not a documented one. */
function escapeOutsideMentions(prompt: string): string {
  return prompt.replace(/(?<=^|\s)@(?="?([/\\~]|\.\.|[a-z]:[/\\]))/gi, '\\@');
}

export const claude: Adapter = {
  id: 'claude',
  label: 'Claude Code',
  install: 'npm install -g @anthropic-ai/claude-code',
  signIn: 'claude auth login',

  async isSignedIn(probe) {
    const { stdout } = await probe(['auth', 'status']);
    return parseJson(stdout, z.object({ loggedIn: z.boolean() }))?.loggedIn;
  },

  launch(turn) {
    const prompt = escapeOutsideMentions(turn.prompt);
    const asks = turn.approve !== undefined;
    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
        // Leaves out the folder's hooks, plugins and MCP servers.
        ...['--setting-sources', 'user', '--strict-mcp-config'],
        ...['--tools', [...read, ...edit, ...shell, ...web, ...(asks ? question : [])].join(',')],
        ...['--permission-mode', 'acceptEdits', '--settings', JSON.stringify(settingsFor(turn))],
        ...(asks ? ['--input-format', 'stream-json', '--permission-prompt-tool', 'stdio'] : []),
        ...option('--model', turn.model),
        ...option('--resume', turn.resume),
      ],
      env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
      input: asks ? `${JSON.stringify({ type: 'user', message: { role: 'user', content: prompt } })}\n` : prompt,
      staysOpen: asks,
      read: createClaudeReader(turn.approve),
    };
  },
};
