import { uniqBy } from 'es-toolkit';
import type { AgentCommand } from '#shared/agents/agent.ts';
import { PLUGIN_NAMES } from './plugins.ts';

/** Its other built-in commands change the user's settings, or read other sessions and the process's memory. */
const HARMLESS_BUILT_INS = ['compact', 'context', 'init', 'code-review', 'security-review', 'simplify', 'verify'];
const OUR_PREFIX = new RegExp(`^(${PLUGIN_NAMES.join('|')}):`);
const OUR_LABEL = new RegExp(`^\\((${PLUGIN_NAMES.join('|')})\\) `);

/** `fullName` is what Claude Code calls it, and `name` is what it is called in a terminal. */
export type Command = AgentCommand & { fullName: string };

/** Of two with one name, the user's comes before the project's, and that before a built-in one. */
export function offeredCommands(listed: AgentCommand[]): Command[] {
  const ours = PLUGIN_NAMES.flatMap((plugin) => listed.filter(({ name }) => name.startsWith(`${plugin}:`)));
  const others = listed.filter(({ name }) => name.includes(':') || HARMLESS_BUILT_INS.includes(name));
  const commands = [...ours, ...others].map(({ name, description }) => ({
    name: name.replace(OUR_PREFIX, ''),
    description: description.replace(OUR_LABEL, ''),
    fullName: name,
  }));
  return uniqBy(commands, ({ name }) => name);
}

/** The message as Claude Code must get it, if it starts with one of `commands`. */
export function asCommand(text: string, commands: Command[]): string | undefined {
  const [, typed = '', rest] = /^\s*\/(\S+)([\s\S]*)/.exec(text) ?? [];
  const command = commands.find(({ name }) => name.toLowerCase() === typed.toLowerCase());
  // An invisible joiner keeps it from attaching an `@path`. It would drop a backslash as it splits the arguments.
  return command && `/${command.fullName}${rest?.replace(/^\s+/, ' ').replace(/(?<!\w)@/g, '\u2060@')}`;
}
