import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { isWithin } from '../../../storage/paths.ts';
import { toolsOf } from '../../tools.ts';
import { option } from '../common.ts';
import type { Driver, LaunchRequest } from '../driver.ts';
import { connectClaude } from './connection.ts';

const TOOLS = toolsOf('claude');
const GATED_TOOLS = TOOLS.filter(({ asks }) => asks).map(({ name }) => name);
const WEB_TOOLS = ['WebFetch', 'WebSearch'];
const COMMAND_TIMEOUT_MS = 600_000;
const CREDENTIAL_FILES = ['secrets.json', join('local', 'token')];

/** Rules are gitignore patterns in which `//` is the root, and `C:\` is `//c/`. */
export function readRule(path: string): string {
  const posix =
    process.platform === 'win32'
      ? path.replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll('\\', '/')
      : path;
  return `Read(/${posix.replace(/[\\[\]*?]/g, '\\$&')})`;
}

/** An `ask` rule outranks the user's own `allow` rules; with nobody to ask, the call is denied and reported. */
function settingsFor({ access, asksBeforeChanges, folder, installation: { profile } }: LaunchRequest): object {
  const asksForAll = access === 'readOnly' || asksBeforeChanges;
  const hasNetwork = access === 'network';
  // A `deny` rule has no exceptions, and the folder of a local Irene session lies in the profile.
  const unreadable = isWithin(folder, profile) ? CREDENTIAL_FILES.map((name) => join(profile, name)) : [profile];
  return {
    permissions: {
      deny: unreadable.map(readRule),
      ask: asksForAll ? GATED_TOOLS : hasNetwork ? [] : WEB_TOOLS,
      allow: hasNetwork ? ['Bash', ...WEB_TOOLS] : [],
    },
    // Where the system has no sandbox, a command needs permission like any other call.
    sandbox: {
      enabled: access !== 'readOnly',
      autoAllowBashIfSandboxed: !asksForAll,
      allowUnsandboxedCommands: false,
      filesystem: { denyRead: [profile], allowRead: [folder] },
      network: { allowedDomains: hasNetwork ? ['*'] : [] },
    },
  };
}

export const claude: Driver = {
  id: 'claude',
  label: 'Claude Code',
  install: 'npm install -g @anthropic-ai/claude-code',
  signIn: 'claude auth login',

  async isSignedIn(probe) {
    const { stdout } = await probe(['auth', 'status']);
    return parseJson(stdout, z.object({ loggedIn: z.boolean() }))?.loggedIn;
  },

  async launch(turn) {
    const { env } = turn.installation;
    const asks = turn.asksBeforeChanges;
    return {
      args: [
        ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
        // Leaves out the folder's hooks, plugins and MCP servers.
        ...['--setting-sources', 'user', '--strict-mcp-config'],
        ...['--tools', [...TOOLS.map(({ name }) => name), ...(asks ? ['AskUserQuestion'] : [])].join(',')],
        ...['--permission-mode', 'acceptEdits', '--settings', JSON.stringify(settingsFor(turn))],
        ...['--input-format', 'stream-json', '--permission-prompt-tool', 'stdio'],
        ...option('--model', turn.model),
        ...option('--resume', turn.resume),
      ],
      env: {
        CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
        // Or a slow command is moved to the background, where it dies with the turn that promised to report on it.
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        BASH_DEFAULT_TIMEOUT_MS: env.BASH_DEFAULT_TIMEOUT_MS ?? String(COMMAND_TIMEOUT_MS),
      },
      connect: (link) => connectClaude(link, turn),
    };
  },
};
