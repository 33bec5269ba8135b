import type { Secrets } from '../connections/secrets.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { LaunchOptions } from '../launch-options.ts';
import type { Platform } from '../services.ts';
import { type IreneAgents, type LocalAddress, openAgentHost } from './agents.ts';
import { checkAgents } from './checks.ts';

export interface ConnectOptions {
  platform: Pick<Platform, 'profile' | 'fetchFor' | 'relay' | 'control'>;
  secrets: Secrets;
  workspaces: Pick<Workspaces, 'each'>;
  localAddress: LocalAddress;
  fromEnvironment: LaunchOptions['irene'];
}

/** Lists the agents and adds their checks, which is all that `--doctor` needs. It makes no request. */
export function connectIrene({
  platform,
  secrets,
  workspaces,
  localAddress,
  fromEnvironment,
}: ConnectOptions): IreneAgents {
  const agents = openAgentHost(platform, secrets);
  const given = fromEnvironment && agents.addFromEnvironment(fromEnvironment);
  workspaces.each(({ id, kind }) => kind === 'local' && agents.addLocal(`irene-${id}`, localAddress));
  platform.control.addChecks(() => checkAgents(agents));
  if (given?.ok === false) {
    platform.control.addChecks(() => [
      { name: 'IRENE_URL and IRENE_KEY', ok: false, detail: given.error, remedy: 'Correct the variable.' },
    ]);
  }
  return agents;
}
