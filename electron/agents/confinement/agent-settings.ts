import { join } from 'node:path';
import type { Environment } from '../environment.ts';

/** What an agent loads from a folder, or from home. Whoever writes one decides what the agent runs unconfined. */
export const AGENT_SETTINGS = [
  ...['.claude', '.claude.json', '.mcp.json', '.codex', '.agents', '.gemini', '.qwen'],
  ...['.opencode', 'opencode.json', 'opencode.jsonc'],
];

/** Where the user's own settings of each agent, and of git, are or would be. */
export function userSettings(home: string, env: Environment): string[] {
  const config = env.XDG_CONFIG_HOME ?? join(home, '.config');
  const moved = [
    env.CLAUDE_CONFIG_DIR,
    env.CODEX_HOME,
    env.OPENCODE_CONFIG_DIR,
    env.OPENCODE_CONFIG,
    env.GIT_CONFIG_GLOBAL,
  ];
  return [
    ...[...AGENT_SETTINGS, '.gitconfig'].map((name) => join(home, name)),
    ...['opencode', 'git'].map((name) => join(config, name)),
    join(env.XDG_DATA_HOME ?? join(home, '.local/share'), 'opencode'),
    ...moved.filter((path): path is string => Boolean(path)),
    ...['/etc/claude-code', '/etc/codex', '/etc/gemini-cli', '/etc/opencode', '/etc/gitconfig'],
  ];
}
