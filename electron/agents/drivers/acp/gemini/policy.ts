import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import type { LaunchRequest } from '../../driver.ts';

const READING = ['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search'];
const CHANGING = ['write_file', 'replace', 'run_shell_command', 'web_fetch', 'google_web_search'];

/** Makes it ask the app about each call that the level bears on. An administrator's rule outranks the user's own. */
export async function writePolicy({ confinement }: LaunchRequest): Promise<string> {
  const rule = [
    // With no pattern, it runs the commands that it holds to be safe without asking.
    { toolName: [...READING, ...CHANGING], argsPattern: '.', decision: 'ask_user', priority: 900 },
    { toolName: 'activate_skill', decision: 'allow', priority: 900 },
    { toolName: ['enter_plan_mode', 'exit_plan_mode'], decision: 'deny', priority: 900 },
    // A subagent's questions never arrive, and unchecked it would follow a linked instruction file out of the folder.
    { toolName: 'invoke_agent', decision: 'deny', priority: 900 },
  ];
  const file = join(confinement.scratch, 'policy.toml');
  await writeFile(file, stringify({ rule }), { mode: 0o600 });
  return file;
}
