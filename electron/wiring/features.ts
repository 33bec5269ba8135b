import type { AgentHost } from '../agents/host.ts';
import { startBackups } from '../connections/backups.ts';
import type { Connections } from '../connections/start.ts';
import type { Errands } from '../errands/start.ts';
import { connectIrene } from '../irene/connect.ts';
import { startIrene } from '../irene/start.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { putBackAfterRecovery } from '../local/backups/put-back.ts';
import { addStoreChecks, announceDamage } from '../platform/damage-notices.ts';
import { addBasicChecks } from '../platform/diagnostics.ts';
import type { Platform } from '../services.ts';
import { serveDrafts } from '../workspace/drafts/serve.ts';
import { serveDueNotices } from '../workspace/due-notices.ts';
import { fileAnswers } from '../workspace/file-answers.ts';
import { startInbox } from '../workspace/inbox/start.ts';
import { startOutbox } from '../workspace/outbox/start.ts';
import { serveLostItems } from '../workspace/replica/lost-items.ts';
import { startReplica } from '../workspace/replica/start.ts';

interface Started {
  platform: Platform;
  connections: Connections;
  agents: AgentHost;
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
  const { workspaces, localHost } = connections;
  addBasicChecks(platform, workspaces);
  addStoreChecks(platform, localHost);
  announceDamage(platform, workspaces);
  startBackups(platform, localHost);
  const outbox = startOutbox({ platform, workspaces });
  startInbox({ platform, workspaces });
  const lost = serveLostItems({ ipc: platform.ipc, workspaces, outbox });
  putBackAfterRecovery(platform.profile, localHost.id, lost);
  startReplica({ platform, workspaces, lost });
  const irene = startIrene(platform, ireneAgentsOf(platform, connections, options));
  fileAnswers({ workspaces, agents, errands, irene, outbox });
  serveDueNotices(platform, workspaces);
  serveDrafts(platform, workspaces);
}
