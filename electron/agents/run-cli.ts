import { existsSync } from 'node:fs';
import type { Adapter, Installation } from './adapters/adapter.ts';
import type { AgentLimits } from './limits.ts';
import { supervise } from './supervise.ts';
import { refused, type Turn, type TurnOutcome } from './turn.ts';

/** A name that no CLI can take for an option. */
const PLAIN_NAME = /^[\w@][\w@.:/+[\] ()-]{0,255}$/;

/** Agents run a leading `/name` as a command of their own, with no model. */
function asPlainPrompt(prompt: string): string {
  return /^\s*\//.test(prompt) ? `Request:\n${prompt}` : prompt;
}

/** Refuses what must not reach the agent, and runs the rest. */
export async function runCli(
  turn: Turn,
  adapter: Adapter,
  installation: Installation,
  limits: AgentLimits,
): Promise<TurnOutcome> {
  const { label, install } = adapter;
  const model = turn.model?.trim();
  if (model && !PLAIN_NAME.test(model)) return refused('invalid', `"${model}" is not the name of a model.`);
  if (turn.resume && !PLAIN_NAME.test(turn.resume)) return refused('noSession', 'That session cannot be resumed.');
  if (!existsSync(turn.folder)) return refused('invalid', `The folder ${turn.folder} does not exist.`);
  if (!existsSync(installation.path)) {
    return refused('missing', `${label} is no longer at ${installation.path}. Install it with \`${install}\`.`);
  }
  const mistake = adapter.misreads?.(turn.folder, installation);
  if (mistake) return refused('invalid', `${label} ${mistake}. Rename that folder, or choose another agent.`);
  const objection = !turn.trusted && (await adapter.objectTo?.(turn.folder, installation));
  if (objection)
    return refused('untrusted', `${label} ${objection}. Trust the folder on this computer, or choose another agent.`);
  turn.signal.throwIfAborted();
  return supervise({ ...turn, model, prompt: asPlainPrompt(turn.prompt) }, adapter, installation, limits);
}
