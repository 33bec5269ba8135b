import { existsSync } from 'node:fs';
import { confine } from './confinement/confinement.ts';
import type { Driver, Installation } from './drivers/driver.ts';
import type { AgentLimits } from './limits.ts';
import { runAgent } from './running-agent.ts';
import { type AgentTurn, refused, type TurnOutcome } from './turn.ts';

/** A name that no CLI can take for an option. */
const PLAIN_NAME = /^[\w@][\w@.:/+[\] ()-]{0,255}$/;

/** Refuses what must not reach the agent, and runs the rest. */
export async function runCli(
  turn: AgentTurn,
  driver: Driver,
  installation: Installation,
  limits: AgentLimits,
): Promise<TurnOutcome> {
  const { label, install } = driver;
  const model = turn.model?.trim();
  if (model && !PLAIN_NAME.test(model)) return refused('invalid', `"${model}" is not the name of a model.`);
  if (turn.resume && !PLAIN_NAME.test(turn.resume)) return refused('noSession', 'That session cannot be resumed.');
  if (!existsSync(turn.folder)) return refused('invalid', `The folder ${turn.folder} does not exist.`);
  if (!existsSync(installation.path)) {
    return refused('missing', `${label} is no longer at ${installation.path}. Install it with \`${install}\`.`);
  }
  const mistake = driver.misreads?.(turn.folder, installation);
  if (mistake) return refused('invalid', `${label} ${mistake}. Rename that folder, or choose another agent.`);
  const objection = !turn.trusted && (await driver.objectTo?.(turn.folder, installation));
  if (objection)
    return refused('untrusted', `${label} ${objection}. Trust the folder on this computer, or choose another agent.`);
  turn.signal.throwIfAborted();
  const request = { ...turn, model, installation, confinement: await confine(turn, installation) };
  const agent = runAgent(driver, request, await driver.launch(request), limits);
  const outcome = await agent.runTurn(turn);
  turn.onOutcome?.(outcome);
  await agent.end({ gently: outcome.status === 'done' });
  return outcome;
}
