import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { AGENT_SETTINGS } from './agent-settings.ts';
import { readSmallFile } from './files.ts';

const inSettings = (name: string): string => `.claude/${name}`;
/** On Linux, Claude Code guards these names by mounting a device on each that is missing, which `git add -A` refuses. */
export const CLAUDE_PLACEHOLDERS = [
  ...['.bash_profile', '.bashrc', '.gitconfig', '.gitmodules', '.idea', '.mcp.json', '.profile', '.ripgreprc'],
  ...['.vscode', '.zprofile', '.zshrc'],
  ...['agents', 'commands', 'hooks', 'skills', 'output-styles', 'routines', 'workflows'].map(inSettings),
  ...['settings.json', 'settings.local.json', 'launch.json', 'scheduled_tasks.json', 'loop.md'].map(inSettings),
];

/** Codex guards `.aws` of its own accord. */
const PLACEHOLDER_NAMES = new Set([...CLAUDE_PLACEHOLDERS, inSettings('.cc-writes'), '.aws', ...AGENT_SETTINGS]);

/** Whether some agent's sandbox puts an empty file or folder at this path, which starts at the agent's folder. */
export const isPlaceholderName = (path: string): boolean => PLACEHOLDER_NAMES.has(path);

/** How many running agents rely on each. Removing one under an agent would lift its protection. */
const holders = new Map<string, number>();

/**
 * A sandbox can only protect what exists, so this makes a file with `content`, or else a folder, where there is none.
 * It gives the function that takes it away again.
 */
export function holdPlaceholder(path: string, content?: string): () => void {
  const isFile = content !== undefined;
  const [wasThere] = attempt(() => (isFile ? writeFileSync(path, content, { flag: 'wx' }) : mkdirSync(path)));
  // One that a crash left behind is known by its content.
  const isLeftOver = Boolean(content) && readSmallFile(path) === content;
  if (wasThere && !isLeftOver && !holders.has(path)) return () => {};
  holders.set(path, (holders.get(path) ?? 0) + 1);
  return () => {
    const left = (holders.get(path) ?? 1) - 1;
    if (left > 0) return void holders.set(path, left);
    holders.delete(path);
    attempt(() => (isFile ? readSmallFile(path) === content && rmSync(path) : rmdirSync(path)));
  };
}
