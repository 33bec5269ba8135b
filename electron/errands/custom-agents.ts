import { randomUUID } from 'node:crypto';
import { isAbsolute, join } from 'node:path';
import { kebabCase, without } from 'es-toolkit';
import { parseArgsStringToArgv } from 'string-argv';
import type { ComputerSettings } from '#shared/ipc/errands.ts';
import { failure, type Result } from '#shared/result.ts';
import type { Ipc } from '../services.ts';
import type { Computer } from './runs/context.ts';

type Parts = Pick<Computer, 'agents' | 'settings' | 'home'> & { change(change: Partial<ComputerSettings>): Result };

/** Adds an agent that speaks ACP. It works in no folder until the user allows it there. */
async function addCustomAgent(computer: Parts, typed: { label: string; command: string }): Promise<Result> {
  const { agents, settings, home } = computer;
  const [program = '', ...args] = parseArgsStringToArgv(typed.command);
  const command = /^~[/\\]/.test(program) ? join(home, program.slice(2)) : program;
  // A relative path would find a program in the errand's folder.
  if (!command || (/[/\\]/.test(command) && !isAbsolute(command))) {
    return failure('invalid', 'Begin the command with the name of a program, or with its full path.');
  }
  const label = typed.label.trim() || program;
  if (agents.getState().agents.some((agent) => agent.label.toLowerCase() === label.toLowerCase())) {
    return failure('nameTaken', `There is already an agent called ${label}.`);
  }
  if (!(await agents.hasCommand(command))) return failure('missing', `${command} was not found on this computer.`);
  // Never the id of an earlier one, whose sessions another program would then be asked to resume.
  const id = [kebabCase(label).replace(/[^a-z\d-]/g, ''), randomUUID().slice(0, 4)].filter(Boolean).join('-');
  return computer.change({ customAgents: [...settings.getState().customAgents, { id, label, command, args }] });
}

function removeCustomAgent(computer: Parts, id: string): Result {
  const { customAgents, folderOptions } = computer.settings.getState();
  return computer.change({
    customAgents: customAgents.filter((agent) => agent.id !== id),
    folderOptions: folderOptions.map((options) => ({ ...options, customAgents: without(options.customAgents, id) })),
  });
}

export function serveCustomAgents(ipc: Ipc, computer: Parts): void {
  const { agents, settings } = computer;
  ipc.handle('computer.addAgent', (typed) => addCustomAgent(computer, typed));
  ipc.handle('computer.removeAgent', ({ id }) => removeCustomAgent(computer, id));
  agents.setCustomAgents(settings.getState().customAgents);
  settings.subscribe(({ customAgents }, before) => {
    if (customAgents !== before.customAgents) agents.setCustomAgents(customAgents);
  });
}
