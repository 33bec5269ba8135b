import { existsSync } from 'node:fs';
import { confine } from './confinement/confinement.ts';
import type { InstalledAgent } from './discovery/discovery.ts';
import type { LaunchRequest } from './drivers/driver.ts';
import { type RunningAgent, type RunningAgentParts, runAgent } from './running-agent.ts';
import { refused, type TurnOutcome } from './turn.ts';

/** A name that no CLI can take for an option. */
const PLAIN_NAME = /^[\w@][\w@.:/+[\] ()-]{0,255}$/;

type Start = Omit<LaunchRequest, 'installation' | 'confinement'>;

/** Refuses what must not reach the agent. Asked before every turn, since the folder may have changed. */
export async function refusalOf(
  { folder, model, resume, trusted, allowsCustomAgent }: Start,
  { driver, installation }: InstalledAgent,
): Promise<TurnOutcome | undefined> {
  const { label } = driver;
  if (driver.command && !allowsCustomAgent) {
    return refused(
      'invalid',
      `${label} was added by hand, and works only in the folders where it is allowed on This computer.`,
    );
  }
  if (model && !PLAIN_NAME.test(model)) return refused('invalid', `"${model}" is not the name of a model.`);
  if (resume && !PLAIN_NAME.test(resume)) return refused('noSession', 'That session cannot be resumed.');
  if (!existsSync(folder)) return refused('invalid', `The folder ${folder} does not exist.`);
  const mistake = driver.misreads?.(folder, installation);
  if (mistake) return refused('invalid', `${label} ${mistake}. Rename that folder, or choose another agent.`);
  const objection = !trusted && (await driver.objectTo?.(folder, installation));
  if (!objection) return undefined;
  return refused('untrusted', `${label} ${objection}. Trust the folder on this computer, or choose another agent.`);
}

export async function startAgent(
  start: Start,
  { driver, installation }: InstalledAgent,
  parts: RunningAgentParts,
): Promise<RunningAgent> {
  const request = { ...start, installation, confinement: await confine(start, installation) };
  try {
    return runAgent(driver, request, await driver.launch(request), parts);
  } catch (thrown) {
    await request.confinement.release();
    throw thrown;
  }
}
