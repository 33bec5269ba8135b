import { basename, dirname } from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { AgentCommand } from '#shared/agents/agent.ts';
import { asPlainPrompt } from '../common.ts';

// The app fills these in itself. An agent would run the shell lines in them and attach the files that they mention,
// with no regard for the folder's level.

export interface SlashCommand extends AgentCommand {
  expand(args: string): string;
}

export function skillCommand(name: string, description: string): SlashCommand {
  return { name, description, expand: (args) => `Use the skill "${name}".\n\n${args}`.trim() };
}

export function skillName(path: string, attributes: Record<string, unknown>): string {
  return typeof attributes.name === 'string' ? attributes.name : basename(dirname(path));
}

/** `$1` stands for the first word, and any other match of `slots` for all that was typed. */
export function templateCommand(name: string, description: unknown, template: string, slots: RegExp): SlashCommand {
  function expand(args: string): string {
    if (template.search(slots) < 0) return `${template.trim()}\n\n${args}`.trim();
    const words = args.match(/"[^"]*"|'[^']*'|\S+/g)?.map((word) => word.replace(/^(["'])(.*)\1$/s, '$2')) ?? [];
    return template.replace(slots, (slot) => (/^\$\d/.test(slot) ? (words[Number(slot.slice(1)) - 1] ?? '') : args));
  }
  return { name, description: String(description ?? ''), expand: (args) => asPlainPrompt(expand(args)) };
}

/** Of two commands with one name, the first counts. */
export async function expandCommand(text: string, load: () => Promise<SlashCommand[]>): Promise<string> {
  const [, name, args = ''] = /^\s*\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const command = name ? (await load()).find((candidate) => candidate.name === name) : undefined;
  return command?.expand(args.trim()) ?? asPlainPrompt(text);
}

export function listCommands(commands: SlashCommand[]): AgentCommand[] {
  return uniqBy(commands, ({ name }) => name).map(({ name, description }) => ({ name, description }));
}
