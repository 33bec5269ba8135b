import type { Agents } from '../agents/agents.ts';
import type { Connections } from '../connections/start.ts';
import { addBasicChecks } from '../diagnostics/checks.ts';
import type { Errands } from '../errands/start.ts';
import { fileAnswers } from '../handoff/file-answers.ts';
import { serveDueNotices } from '../home/due-notices.ts';
import { connectIrene } from '../irene/connect.ts';
import { startIrene } from '../irene/start.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { startOutbox } from '../outbox/start.ts';
import { startReplica } from '../replica/start.ts';
import type { Platform } from '../services.ts';

interface Started {
  platform: Platform;
  connections: Connections;
  agents: Agents;
  errands: Errands;
}

export function ireneAgentsOf(
  platform: Platform,
  { secrets, workspaces, localHost }: Connections,
  { irene }: LaunchOptions,
): ReturnType<typeof connectIrene> {
  return connectIrene({ platform, secrets, workspaces, localAddress: localHost.openIrene, fromEnvironment: irene });
}

/** Everything but errands, which start first. */
export function startFeatures({ platform, connections, agents, errands }: Started, options: LaunchOptions): void {
  const { workspaces } = connections;
  addBasicChecks(platform, workspaces);
  const outbox = startOutbox({ platform, workspaces });
  startReplica({ platform, workspaces });
  const irene = startIrene(platform, ireneAgentsOf(platform, connections, options));
  fileAnswers({ workspaces, agents, errands, irene, outbox });
  serveDueNotices(platform, workspaces);
}
